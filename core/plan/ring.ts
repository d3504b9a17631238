import { hash } from '../basics/hash.ts';

/** Shares work out so that one member's coming or going moves only its neighbours' share. */
export interface Ring<T> {
  /** Up to `count` members that follow `key`, never the member with that key. */
  after(key: string, count: number, fits?: (member: T) => boolean): T[];
}

export function createRing<T>(members: Iterable<T>, keyOf: (member: T) => string): Ring<T> {
  const unsorted = [...members];
  const keys = unsorted.map(keyOf);
  const hashes = new Uint32Array(keys.map(hash));
  const isBefore = (a: number, b: number): number => ((keys[a] as string) < (keys[b] as string) ? -1 : 1);
  const order = keys.map((_, index) => index);
  order.sort((a, b) => (hashes[a] as number) - (hashes[b] as number) || isBefore(a, b));
  // Plain numbers side by side, so that a search reads no object. A plan makes 50,000 searches.
  const positions = new Uint32Array(order.map((index) => hashes[index] as number));

  return {
    after(key, count, fits) {
      const position = hash(key);
      let low = 0;
      let high = order.length;
      while (low < high) {
        const middle = (low + high) >>> 1;
        if ((positions[middle] as number) < position) low = middle + 1;
        else high = middle;
      }
      const found: T[] = [];
      for (let step = 0; step < order.length && found.length < count; step++) {
        const place = (low + step) % order.length;
        const index = order[place] as number;
        const member = unsorted[index] as T;
        const isOwn = positions[place] === position && keys[index] === key;
        if (!isOwn && (!fits || fits(member))) found.push(member);
      }
      return found;
    },
  };
}
