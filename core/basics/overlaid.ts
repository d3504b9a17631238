/** A large map with some of its values replaced. It is copied only for a reader who walks all of it. */
export function overlaid<Key, T>(base: ReadonlyMap<Key, T>, replaced: ReadonlyMap<Key, T>): ReadonlyMap<Key, T> {
  const whole = (): Map<Key, T> => new Map([...base, ...replaced]);
  return {
    size: base.size,
    get: (key) => replaced.get(key) ?? base.get(key),
    has: (key) => base.has(key),
    keys: () => base.keys(),
    values: () => whole().values(),
    entries: () => whole().entries(),
    forEach: (visit) => whole().forEach(visit),
    [Symbol.iterator]: () => whole().entries(),
  };
}
