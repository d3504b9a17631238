// What a host's earlier samples change about its next run.
import { distinct, greatest } from '../basics/collections.ts';
import { denies } from '../ingress/chain.ts';
import { missesBreak } from '../ingress/links/inspect.ts';
import { refusalByAgent } from '../ingress/refusals.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { Probe } from '../probes/probe.ts';
import { FAILURES_TO_CONFIRM, type Series } from './series.ts';

/** Whether a run passed only because it could not see the link that was broken before. Such a run proves nothing. */
export function isHollow({ probe, failures, samples }: Series, { host }: Outcome): boolean {
  const before = host && failures > 0 ? samples.at(-1)?.host : undefined;
  return probe.kind === 'host' && host !== undefined && before !== undefined && missesBreak(probe, before, host);
}

/** Carries forward when a bot filter was last seen, so that its repair can be told from a filter that we never meet. */
export function noteRefusal({ at, host }: Outcome, earlier: (Series | undefined)[]): void {
  if (!host) return;
  const times = distinct(earlier.map((series) => series?.samples.at(-1)?.host?.refusedAt));
  if (host.fetches.some(refusalByAgent)) times.push(at);
  if (times.length > 0) host.refusedAt = greatest(times);
}

/** Stops asking the cache for a host that is known to be missing, since a cached denial would hide its new record. */
export function sparingCache(probe: Probe, series: Series): Probe {
  const seen = series.failures >= FAILURES_TO_CONFIRM ? series.samples.at(-1)?.host : undefined;
  const knownMissing = seen && denies(seen.authority) && (!seen.pod || denies(seen.pod));
  return probe.kind === 'host' && probe.cachePolicy === 'once' && knownMissing
    ? { ...probe, cachePolicy: 'unless-denied' }
    : probe;
}
