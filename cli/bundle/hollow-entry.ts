// Covers the many lists that the bundle's schema does not spell out, and those that a later release adds.

/** People write these, and in a NetworkPolicy `{}` means "everything". */
const MAY_BE_HOLLOW = 'policies';

function isHollow(entry: unknown): boolean {
  return entry === null || (typeof entry === 'object' && Object.keys(entry).length === 0);
}

/** The path of the first list entry that is `null`, `{}` or `[]`. whydns writes none, and millions fit in a few kB. */
export function findHollowEntry(value: unknown): string[] | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const isList = Array.isArray(value);
  for (const [key, inner] of isList ? value.entries() : Object.entries(value)) {
    if (key === MAY_BE_HOLLOW) continue;
    const rest = isList && isHollow(inner) ? [] : findHollowEntry(inner);
    if (rest) return [String(key), ...rest];
  }
  return undefined;
}
