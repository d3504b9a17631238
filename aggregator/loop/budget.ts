import { callsApi, leavesCluster, type Probe } from '../plan/probe.ts';

/** Probes a second, cluster-wide. The API server and the upstream have limits of their own. */
export interface Rates {
  cluster: number;
  upstream: number;
  api: number;
}

/** Says whether one more probe may start now, and if so counts it. */
export type Budget = (probe: Probe, now: number, rates: Rates) => boolean;

/** Each rate may be saved up for `burstSeconds`. */
export function createBudget(burstSeconds: number): Budget {
  const buckets = new Map<keyof Rates, { tokens: number; at: number }>();
  return (probe, now, rates) => {
    if (probe.kind === 'report') return true;
    const kind = callsApi(probe) ? 'api' : leavesCluster(probe) ? 'upstream' : 'cluster';
    const capacity = rates[kind] * burstSeconds;
    const bucket = buckets.get(kind) ?? { tokens: capacity, at: now };
    const tokens = Math.min(capacity, bucket.tokens + (Math.max(0, now - bucket.at) / 1000) * rates[kind]);
    buckets.set(kind, { tokens: tokens >= 1 ? tokens - 1 : tokens, at: now });
    return tokens >= 1;
  };
}
