export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

export function addTo<T, Key>(groups: Map<Key, T[]>, key: Key, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

export function distinct<T>(items: Iterable<T | undefined>): T[] {
  return [...new Set(items)].filter((item) => item !== undefined);
}

/** A list that was built up has room for 16 more items. This copy has none, and suits one of many that are kept. */
export const compact = <T>(items: T[]): T[] => items.slice();

export function commonest<T>(items: Iterable<T | undefined>): T | undefined {
  let best: (T | undefined)[] = [];
  for (const [value, group] of groupBy(items, (item) => item)) {
    if (value !== undefined && group.length > best.length) best = group;
  }
  return best[0];
}

/** What more than half of them are. Unlike the commonest, one lying agent among others cannot decide it. */
export function majority<T>(items: (T | undefined)[]): T | undefined {
  const best = commonest(items);
  return items.filter((item) => item === best).length * 2 > items.length ? best : undefined;
}

export function median(values: number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Like Math.min and Math.max, which overflow the stack on long lists. */
export function least(values: number[]): number {
  return values.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
}

export function greatest(values: number[]): number {
  return values.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
}

/** For a function of an object that is never changed in place. A result lives as long as its object does. */
export function memoized<Key extends object, T>(compute: (key: Key) => T): (key: Key) => T {
  const results = new WeakMap<Key, T>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined || results.has(key)) return known as T;
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}

// A shorter list is quicker to filter than to look up.
const LONG_LIST = 8;

/** Filters lists. A long one, which must never be changed in place, is filtered only once. */
export function filterBy<T>(fits: (item: T) => boolean): (items: T[]) => T[] {
  const ofLong = memoized((items: T[]) => items.filter(fits));
  return (items) => (items.length > LONG_LIST ? ofLong(items) : items.filter(fits));
}
