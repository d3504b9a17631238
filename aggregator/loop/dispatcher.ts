import { FAILURES_TO_CONFIRM, type Series } from '../evidence/series.ts';
import type { EvidenceStore } from '../evidence/store.ts';
import { sparingCache } from '../plan/hosts.ts';
import type { Probe } from '../plan/probe.ts';
import type { Budget, Rates } from './budget.ts';
import type { World } from './world.ts';

export interface Wish {
  probe: Probe;
  /** The least time since its last run began. */
  gapMs: number;
  /** Higher goes first. By default 0. */
  rank?: number;
}

/** Runs probes on the aggregator's initiative: one run of each at a time, within a budget. */
export interface Dispatcher {
  /** Starts those that are due: by rank, then the ones still in doubt, then the longest waiting. */
  dispatch(wishes: Wish[], now: number, rates: Rates): void;
  /** Starts the planned probes that are due, the most overdue for its period first. They must share a budget. */
  dispatchPlanned(all: Series[], now: number, rates: Rates, since: number): void;
  isRunning(id: string): boolean;
}

// Where so many in a row are refused, the budget is spent and not just one address's share of it.
const MAX_REFUSALS = 200;

/** In a wide outage, repeats of what is already certain would use up the budget. */
function inDoubt({ samples, failures }: Series): boolean {
  return samples.length === 0 || (failures < FAILURES_TO_CONFIRM && samples.some(({ fault }) => fault !== undefined));
}

export function createDispatcher(world: World, store: EvidenceStore, budget: Budget): Dispatcher {
  const running = new Set<string>();
  // Keyed by series, so that an entry goes when its series does.
  const startedAt = new WeakMap<object, number>();

  const lastRunAt = (series: Series): number => Math.max(startedAt.get(series) ?? 0, series.samples.at(-1)?.at ?? 0);

  function start(probe: Probe, series: Series, now: number, rates: Rates): boolean {
    if (running.has(probe.id) || !budget(probe, now, rates)) return false;
    running.add(probe.id);
    startedAt.set(series, now);
    void world.run(sparingCache(probe, series)).then((outcome) => {
      running.delete(probe.id);
      if (outcome) store.record(probe, outcome);
    });
    return true;
  }

  return {
    isRunning: (id) => running.has(id),
    dispatch(wishes, now, rates) {
      const due = wishes
        .filter(({ probe }) => !running.has(probe.id))
        .map(({ probe, gapMs, rank = 0 }) => {
          const series = store.admit(probe);
          return { probe, series, lastAt: lastRunAt(series), gapMs, rank, doubt: +inDoubt(series) };
        })
        .filter(({ lastAt, gapMs }) => now - lastAt >= gapMs)
        .sort((a, b) => b.rank - a.rank || b.doubt - a.doubt || a.lastAt - b.lastAt);
      for (const { probe, series } of due) start(probe, series, now, rates);
    },
    dispatchPlanned(all, now, rates, since) {
      const due: { series: Series; periods: number }[] = [];
      for (const series of all) {
        const { everyMs = 0, samples } = series;
        if (now - (samples.at(-1)?.at ?? 0) < everyMs) continue;
        const periods = (now - (lastRunAt(series) || since - everyMs)) / everyMs;
        if (periods >= 1) due.push({ series, periods });
      }
      let refusals = 0;
      for (const { series } of due.sort((a, b) => b.periods - a.periods)) {
        refusals = start(series.probe, series, now, rates) ? 0 : refusals + 1;
        if (refusals >= MAX_REFUSALS) return;
      }
    },
  };
}
