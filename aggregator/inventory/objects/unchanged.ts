// Telling what has changed, so that all else keeps its identity and costs no work.

/** Deep equality of plain data: no cycles, dates, maps or sets. Many times faster than Node's general one. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!isSame(a[index], b[index])) return false;
    return true;
  }
  const [one, other] = [a as Record<string, unknown>, b as Record<string, unknown>];
  const keys = Object.keys(one);
  if (keys.length !== Object.keys(other).length) return false;
  for (const key of keys) if (!Object.hasOwn(other, key) || !isSame(one[key], other[key])) return false;
  return true;
}

export function keepIfSame<T>(previous: T | undefined, next: T): T {
  return previous !== undefined && isSame(previous, next) ? previous : next;
}

/** By identity. Only items that are not in their old place, counted from either end, are hashed. */
export function difference<T>(before: T[], after: T[]): { gone: T[]; come: T[] } {
  let [beforeEnd, afterEnd] = [before.length, after.length];
  while (beforeEnd > 0 && afterEnd > 0 && before[beforeEnd - 1] === after[afterEnd - 1]) {
    beforeEnd--;
    afterEnd--;
  }
  const gone = new Set<T>();
  for (let index = 0; index < beforeEnd; index++) {
    if (index >= afterEnd || before[index] !== after[index]) gone.add(before[index] as T);
  }
  const come: T[] = [];
  for (let index = 0; index < afterEnd; index++) {
    const item = after[index] as T;
    if ((index >= beforeEnd || before[index] !== item) && !gone.delete(item)) come.push(item);
  }
  return { gone: [...gone], come };
}

/** For the few pods that a join makes copies of. */
export function keepPods<T extends { uid: string }>(previous: T[] | undefined, next: T[]): T[] {
  if (!previous) return next;
  const { gone, come } = difference(previous, next);
  const old = new Map(gone.map((pod) => [pod.uid, pod]));
  const kept = new Map(come.map((pod) => [pod, keepIfSame(old.get(pod.uid), pod)]));
  return keepIfSame(
    previous,
    next.map((pod) => kept.get(pod) ?? pod),
  );
}

/** Computes again only for other inputs. `keep` may then choose the previous result, or parts of it. */
export function derive<Inputs extends unknown[], T>(
  compute: (...inputs: Inputs) => T,
  keep: (previous: NoInfer<T> | undefined, next: NoInfer<T>) => NoInfer<T> = (_, next) => next,
): (...inputs: Inputs) => T {
  let last: { inputs: Inputs; result: T } | undefined;
  return (...inputs) => {
    if (!last || last.inputs.some((input, index) => input !== inputs[index])) {
      last = { inputs, result: keep(last?.result, compute(...inputs)) };
    }
    return last.result;
  };
}
