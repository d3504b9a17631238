// Hosts take minutes to come round in a large cluster, so those of open findings are probed again ahead of the rest.
import { lastSampledAt, type Series } from '../evidence/series.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Tracked } from '../findings/tracker.ts';
import { HOSTS_PER_ROUND } from '../plan/ingress.ts';

// The other half of the budget is left for confirming new failures.
const PER_ROUND = HOSTS_PER_ROUND / 2;

const probedAt = (series: Series): number => lastSampledAt(series) ?? 0;

/** The failing hosts of open findings that have waited longest, as many as this round still has room for. */
export function dueForRecheck(open: Tracked[], { series, now, settings }: Snapshot): Series[] {
  const hosts = open.flatMap(({ finding, claims }) =>
    finding.tenant ? claims.flatMap(({ id }) => series.get(id) ?? []) : [],
  );
  const done = hosts.filter((each) => each.samples.length > 1 && now - probedAt(each) < settings.roundMs).length;
  return hosts
    .filter(({ failures }) => failures > 0)
    .sort((a, b) => probedAt(a) - probedAt(b))
    .slice(0, Math.max(0, PER_ROUND - done));
}
