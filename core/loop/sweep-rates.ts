// The budget that all sweeps share.
import { memoized } from '../basics/collections.ts';
import { type Budget, createBudget, type Rates } from './budget.ts';
import type { Situation } from './world.ts';

export const SWEEP_BURST_SECONDS = 3;
/** Enough to bridge one turn of the sweep that has the share. */
const SHARE_BURST_TIMEOUTS = 0.25;

export function sweepRates({ topology, settings }: Pick<Situation, 'topology' | 'settings'>): Rates {
  const perSecond = (perTimeout: number): number => (perTimeout * 1000) / settings.timeoutMs;
  return {
    cluster: perSecond(Math.max(1000, topology.nodes.size * 6)),
    bursts: perSecond(1000),
    upstream: perSecond(100),
    api: perSecond(20),
    hosts: perSecond(50),
    hostsPerAddress: perSecond(20),
  };
}

/** Draws on `whole` at no more than this share of each rate. What it leaves is saved up for the others. */
export function shareOf(whole: Budget, share: number, timeoutMs: number): Budget {
  const own = createBudget((SHARE_BURST_TIMEOUTS * timeoutMs) / 1000);
  const scaled = memoized((rates: Rates) => ({
    ...rates,
    ...Object.fromEntries(Object.entries(rates).map(([key, rate]) => [key, rate * share])),
  }));
  return (probe, now, rates) => own(probe, now, scaled(rates)) && whole(probe, now, rates);
}
