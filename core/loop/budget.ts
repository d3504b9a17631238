import type { Load } from '../kinds/kind.ts';
import { kindOf } from '../kinds/table.ts';
import { runsOf } from '../probes/burst.ts';
import type { Probe } from '../probes/probe.ts';

/** Probes a second, cluster-wide. The API server and the upstream have limits of their own. */
export interface Rates {
  cluster: number;
  /** Echoes and the like, which cost DNS nothing. Left out, they count as `cluster`. */
  paths?: number;
  /** The queries in bursts. Bursts of echoes have as much again, and ten echoes count as one. */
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
// A few probes may always start together, however low a long round makes the rate.
const LEAST_BURST = 5;

function bucketsOf(probe: Probe, load: Exclude<Load, 'free'>, rates: Rates): [key: string, rate: number][] {
  if (runsOf(probe)) return [[`bursts of ${probe.kind}`, rates.bursts]];
  const key = load === 'paths' && !rates.paths ? 'cluster' : load;
  const bucket: [string, number] = [key, rates[key] ?? rates.cluster];
  const address = kindOf(probe).sharedAddress(probe);
  return address === undefined ? [bucket] : [bucket, [`address ${address}`, rates.hostsPerAddress]];
}

/** The rates that hold for a probe, the narrowest last. */
export function limitsOf(probe: Probe, rates: Rates): [key: string, rate: number][] {
  const load = kindOf(probe).load(probe);
  return load === 'free' ? [] : bucketsOf(probe, load, rates);
}

/** Each rate may be saved up for `burstSeconds`. */
export function createBudget(burstSeconds: number): Budget {
  const buckets = new Map<string, { tokens: number; at: number }>();
  return (probe, now, rates) => {
    const kind = kindOf(probe);
    const load = kind.load(probe);
    if (load === 'free') return true;
    const filled = bucketsOf(probe, load, rates).map(([key, rate]) => {
      const { tokens, at } = buckets.get(key) ?? { tokens: Number.POSITIVE_INFINITY, at: now };
      return {
        key,
        // Work that is done in steps brings a time from before that of other work.
        at: Math.max(at, now),
        tokens: Math.min(Math.max(LEAST_BURST, rate * burstSeconds), tokens + (Math.max(0, now - at) / 1000) * rate),
      };
    });
    if (filled.some(({ tokens }) => tokens < 1)) return false;
    // A burst may overdraw its bucket, and the next one then waits longer.
    const cost = (runsOf(probe) ?? 0) / (kind.bursts?.runsPerQuery ?? 1) || 1;
    if (buckets.size >= MAX_BUCKETS) buckets.clear();
    for (const { key, tokens, at } of filled) buckets.set(key, { tokens: tokens - cost, at });
    return true;
  };
}
