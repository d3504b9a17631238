const MAX_FETCHES = 8;
/** Kept for each source that is still to answer, so that a quick source with many addresses cannot take them all. */
const RESERVED_FETCHES = 2;

/** Fetches each address once, as soon as it is known, and returns the results in the order of the sources. */
export async function fetchAll<Result>(
  sources: Promise<string[]>[],
  fetchAt: (address: string) => Promise<Result>,
): Promise<Result[]> {
  const found: (string[] | undefined)[] = sources.map(() => undefined);
  const started = new Map<string, Promise<Result>>();
  const inOrder = (): string[] => [...new Set(found.flatMap((addresses) => addresses ?? []))];
  await Promise.all(
    sources.map(async (source, index) => {
      found[index] = await source;
      const limit = MAX_FETCHES - RESERVED_FETCHES * found.filter((addresses) => !addresses).length;
      for (const address of inOrder()) {
        if (started.size < limit && !started.has(address)) started.set(address, fetchAt(address));
      }
    }),
  );
  return Promise.all(inOrder().flatMap((address) => started.get(address) ?? []));
}
