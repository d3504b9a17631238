// What a host's earlier samples change about its next run.
import { denies } from '../ingress/chain.ts';
import { missesBreak } from '../ingress/links/inspect.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { Probe } from '../probes/probe.ts';
import { FAILURES_TO_CONFIRM, type Series } from './series.ts';

/** Whether a run passed only because it could not see the link that was broken before. Such a run proves nothing. */
export function isHollow({ probe, failures, samples }: Series, { host }: Outcome): boolean {
  const before = host && failures > 0 ? samples.at(-1)?.host : undefined;
  return probe.kind === 'host' && host !== undefined && before !== undefined && missesBreak(probe, before, host);
}

/** Stops asking the cache for a host that is known to be missing, since a cached denial would hide its new record. */
export function sparingCache(probe: Probe, { samples, failures }: Series): Probe {
  const seen = failures >= FAILURES_TO_CONFIRM ? samples.at(-1)?.host : undefined;
  const knownMissing = seen && denies(seen.authority) && (!seen.pod || denies(seen.pod));
  return probe.kind === 'host' && probe.cachePolicy === 'once' && knownMissing
    ? { ...probe, cachePolicy: 'unless-denied' }
    : probe;
}
