// An item that has moved further than this counts as gone, and as new.
const LOOKAHEAD = 64;

/**
 * Follows a list that has changed in a few places. Called with each item of the new list in turn, it gives that item's
 * place in the old one, or -1. It compares only identities, which is far cheaper than hashing or reading each item.
 */
export function alignWith<T>(before: readonly T[], onGone: (place: number) => void): Alignment<T> {
  let next = 0;
  return {
    placeOf(item) {
      const end = Math.min(before.length, next + LOOKAHEAD);
      let place = next;
      // Unlike ===, this need not read an item to see that it is the same.
      while (place < end && !Object.is(before[place], item)) place++;
      if (place === end) return -1;
      while (next < place) onGone(next++);
      return next++;
    },
    end() {
      while (next < before.length) onGone(next++);
    },
  };
}

export interface Alignment<T> {
  placeOf(item: T): number;
  /** Tells of the old items after the last that was found. */
  end(): void;
}
