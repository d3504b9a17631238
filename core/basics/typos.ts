const LONG_WORD = 6;

/** How many characters differ, once the common start and end are left out. Two that are swapped count as one. */
export function slipsBetween(a: string, b: string): number {
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (end < shorter - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [one, other] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
  return one.length === 2 && other === `${one[1]}${one[0]}` ? 1 : Math.max(one.length, other.length);
}

/** Whether one could be a slip of the fingers for the other. A word is no typo of itself. */
export function isTypo(a: string, b: string): boolean {
  return a !== b && slipsBetween(a, b) <= (Math.min(a.length, b.length) >= LONG_WORD ? 2 : 1);
}
