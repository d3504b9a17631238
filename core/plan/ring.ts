import { hash } from '../basics/hash.ts';

/** Shares work out so that one member's coming or going moves only its neighbours' share. */
export interface Ring<T> {
  /** Up to `count` members that follow `key`, never the member with that key. */
  after(key: string, count: number, fits?: (member: T) => boolean): T[];
}

export function createRing<T>(members: Iterable<T>, keyOf: (member: T) => string): Ring<T> {
  const points = [...members]
    .map((member) => ({ member, key: keyOf(member), position: hash(keyOf(member)) }))
    .sort((a, b) => a.position - b.position || (a.key < b.key ? -1 : 1));

  return {
    after(key, count, fits = () => true) {
      const position = hash(key);
      let low = 0;
      let high = points.length;
      while (low < high) {
        const middle = (low + high) >>> 1;
        if ((points[middle]?.position ?? 0) < position) low = middle + 1;
        else high = middle;
      }
      const found: T[] = [];
      for (let step = 0; step < points.length && found.length < count; step++) {
        const point = points[(low + step) % points.length];
        if (point && point.key !== key && fits(point.member)) found.push(point.member);
      }
      return found;
    },
  };
}
