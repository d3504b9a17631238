import { atOnce, type Steps, visit } from '../basics/steps.ts';
import { sparingCache } from '../evidence/host-history.ts';
import { LiveSeries } from '../evidence/live-series.ts';
import { FAILURES_TO_CONFIRM, lastSampledAt, type Series } from '../evidence/series.ts';
import type { EvidenceStore } from '../evidence/store.ts';
import { mayOverlap } from '../kinds/traits.ts';
import type { Probe } from '../probes/probe.ts';
import type { Budget, Rates } from './budget.ts';
import type { World } from './world.ts';

export interface Wish {
  probe: Probe;
  /** The least time since its last run began. */
  gapMs: number;
  /** Takes the place of `gapMs` while a run is unanswered. */
  overlapMs?: number;
  /** Higher goes first. By default 0. */
  rank?: number;
  /** Within a rank, the earliest goes first. By default now. */
  queuedAt?: number;
  /** While it may yet be confirmed as failing, a run need not wait for the timeout of the one before. */
  hurried?: boolean;
  /** It keeps its pace however often it has failed, so that the end of a short fault is seen to the second. */
  isLookout?: boolean;
  /** It runs however many of its runs are unanswered. */
  isWitness?: boolean;
}

/** Runs probes on the aggregator's initiative, within a budget. */
export interface Dispatcher {
  /** Starts those that are due: by rank and place in the queue, then the ones still in doubt, then the longest waiting. */
  dispatch(wishes: Wish[], now: number, rates: Rates): void;
  dispatchInSteps(wishes: Wish[], now: number, rates: Rates): Steps;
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
  const running = new Map<string, number>();
  // Keyed by series, so that an entry goes when its series does.
  const startedAt = new WeakMap<object, number>();

  const lastRunAt = (series: Series): number => Math.max(startedAt.get(series) ?? 0, lastSampledAt(series) ?? 0);

  function mayStart({ probe, hurried, isLookout, isWitness }: Wish): boolean {
    const underWay = running.get(probe.id) ?? 0;
    if (underWay === 0 || isWitness) return true;
    return (
      hurried === true &&
      mayOverlap(probe) &&
      underWay + (isLookout ? 0 : (store.series.get(probe.id)?.failures ?? 0)) < FAILURES_TO_CONFIRM
    );
  }

  function start(probe: Probe, series: Series, now: number, rates: Rates): boolean {
    if (!budget(probe, now, rates)) return false;
    running.set(probe.id, (running.get(probe.id) ?? 0) + 1);
    startedAt.set(series, now);
    void world.run(sparingCache(probe, series)).then((outcome) => {
      const underWay = (running.get(probe.id) ?? 1) - 1;
      if (underWay > 0) running.set(probe.id, underWay);
      else running.delete(probe.id);
      if (outcome) store.record(probe, outcome);
    });
    return true;
  }

  function* dispatchInSteps(wishes: Wish[], now: number, rates: Rates): Steps {
    const due: { probe: Probe; series: Series; lastAt: number; rank: number; queuedAt: number; doubt: number }[] = [];
    yield* visit(wishes, (wish) => {
      if (!mayStart(wish)) return;
      const { probe, overlapMs = wish.gapMs, rank = 0, queuedAt = now } = wish;
      const gapMs = running.has(probe.id) ? overlapMs : wish.gapMs;
      const series = store.admit(probe);
      const lastAt = lastRunAt(series);
      if (now - lastAt >= gapMs) due.push({ probe, series, lastAt, rank, queuedAt, doubt: +inDoubt(series) });
    });
    due.sort((a, b) => b.rank - a.rank || a.queuedAt - b.queuedAt || b.doubt - a.doubt || a.lastAt - b.lastAt);
    yield* visit(due, ({ probe, series }) => {
      if (startedAt.get(series) !== now) start(probe, series, now, rates);
    });
  }

  return {
    isRunning: (id) => running.has(id),
    dispatch: (wishes, now, rates) => atOnce(dispatchInSteps(wishes, now, rates)),
    dispatchInSteps,
    dispatchPlanned(all, now, rates, since) {
      const due: { series: Series; periods: number }[] = [];
      for (const series of all) {
        const { everyMs = 0 } = series;
        if (now - (lastSampledAt(series) ?? 0) < everyMs) continue;
        const known = world.knownAtOnce?.(series.probe);
        if (known) {
          store.record(series.probe, known, series instanceof LiveSeries ? series : undefined);
          continue;
        }
        const periods = (now - (lastRunAt(series) || since - everyMs)) / everyMs;
        if (periods >= 1 && !running.has(series.probe.id)) due.push({ series, periods });
      }
      let refusals = 0;
      for (const { series } of due.sort((a, b) => b.periods - a.periods)) {
        refusals = start(series.probe, series, now, rates) ? 0 : refusals + 1;
        if (refusals >= MAX_REFUSALS) return;
      }
    },
  };
}
