import { runsOf } from '../probes/burst.ts';
import { callsApi, concernsTenant, leavesCluster, type Probe } from '../probes/probe.ts';

/** Probes a second, cluster-wide. The API server and the upstream have limits of their own. */
export interface Rates {
  cluster: number;
  /** Echoes and the like, which cost DNS nothing. Left out, they count as `cluster`. */
  paths?: number;
  /** The queries in bursts. Ten echoes count as one. */
  bursts: number;
  upstream: number;
  api: number;
  /** Of ingress hosts and their follow-ups: in all, and behind any one address. */
  hosts: number;
  hostsPerAddress: number;
}

/** Says whether one more probe may start now, and if so counts it. */
export type Budget = (probe: Probe, now: number, rates: Rates) => boolean;

// An address's bucket is soon full again, so forgetting them all costs one burst.
const MAX_BUCKETS = 10_000;
// However long the round, and so however low the rate.
const LEAST_BURST = 5;

function bucketsOf(probe: Probe, rates: Rates): [key: string, rate: number][] {
  if (probe.kind === 'host') {
    const address = probe.host.sources.find(({ addresses }) => addresses.length > 0)?.addresses[0] ?? '';
    return [
      ['hosts', rates.hosts],
      [`address ${address}`, rates.hostsPerAddress],
    ];
  }
  if (runsOf(probe)) return [['bursts', rates.bursts]];
  const staysBetweenAgents =
    probe.kind === 'echo' || probe.kind === 'inspect' || (probe.kind === 'connect' && !concernsTenant(probe));
  if (staysBetweenAgents && rates.paths) return [['paths', rates.paths]];
  const kind = concernsTenant(probe)
    ? 'hosts'
    : callsApi(probe)
      ? 'api'
      : leavesCluster(probe)
        ? 'upstream'
        : 'cluster';
  return [[kind, rates[kind]]];
}

/** Each rate may be saved up for `burstSeconds`. */
export function createBudget(burstSeconds: number): Budget {
  const buckets = new Map<string, { tokens: number; at: number }>();
  return (probe, now, rates) => {
    if (probe.kind === 'report') return true;
    const filled = bucketsOf(probe, rates).map(([key, rate]) => {
      const { tokens, at } = buckets.get(key) ?? { tokens: Number.POSITIVE_INFINITY, at: now };
      return {
        key,
        tokens: Math.min(Math.max(LEAST_BURST, rate * burstSeconds), tokens + (Math.max(0, now - at) / 1000) * rate),
      };
    });
    if (filled.some(({ tokens }) => tokens < 1)) return false;
    // A burst may overdraw, and what follows it waits the longer.
    const cost = (runsOf(probe) ?? 0) / (probe.kind === 'echo' ? 10 : 1) || 1;
    if (buckets.size >= MAX_BUCKETS) buckets.clear();
    for (const { key, tokens } of filled) buckets.set(key, { tokens: tokens - cost, at: now });
    return true;
  };
}
