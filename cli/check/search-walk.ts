// A host's probe takes its name to be a full one. What is typed here may not be, so the search list goes around it.

import { isDefinite } from '../../core/ingress/chain.ts';
import { registryOf } from '../../core/ingress/public-ca.ts';
import { bareHost } from '../../core/ingress/targets.ts';
import type { HostLookup } from '../../core/probes/observation.ts';
import type { Outcome } from '../../core/probes/outcome.ts';
import type { HostProbe } from '../../core/probes/probe.ts';
import type { RunProbe } from './local-agent.ts';

const hasAddress = (lookup: HostLookup | undefined): boolean => (lookup?.addresses.length ?? 0) > 0;

/** Asks for all at once, and returns the lookups up to the first with an address. Undefined if one taught nothing. */
async function search(run: RunProbe, probe: HostProbe): Promise<HostLookup[] | undefined> {
  const pending = probe.searchNames.map((name) =>
    run({ ...probe, host: bareHost(name), searchNames: [], cachePolicy: 'always', skipsAuthority: true }),
  );
  const lookups: HostLookup[] = [];
  for (const outcome of pending) {
    const lookup = (await outcome)?.host?.pod;
    if (!lookup) return undefined;
    lookups.push(lookup);
    if (hasAddress(lookup)) break;
  }
  return lookups;
}

/** In glibc's order: a name with fewer dots than `ndots` is searched first, any other only if it has no address. */
export async function walkSearchList(run: RunProbe, probe: HostProbe, ndots: number): Promise<Outcome | undefined> {
  const at = Date.now();
  const { name } = probe.host;
  const endingWith = (pod: HostLookup): Outcome => ({
    at,
    ending: 'answered',
    rttMs: Date.now() - at,
    host: { pod, others: [], caa: [], ownAddresses: [], fetches: [] },
  });
  const searchesFirst = name.split('.').length <= ndots;
  const before = searchesFirst ? await search(run, probe) : [];
  if (!before) return undefined;
  const early = before.find(hasAddress);
  if (early) return endingWith(early);

  const itself = await run({ ...probe, searchNames: [] });
  if (!itself?.host || hasAddress(itself.host.pod)) return itself && { ...itself, at };
  const searched = searchesFirst ? before : await search(run, probe);
  if (!searched) return undefined;

  // A short name means something under a search domain, so it is not missing while one of those gives no answer.
  const unanswered = registryOf(name)?.domain ? undefined : searched.find((lookup): boolean => !isDefinite(lookup));
  // Some resolvers, such as systemd's, refuse every name of one label.
  const lastDenial = name.includes('.') || isDefinite(itself.host.pod) ? undefined : searched.at(-1);
  const decisive = searched.find(hasAddress) ?? unanswered ?? lastDenial;
  return decisive ? endingWith(decisive) : { ...itself, at };
}
