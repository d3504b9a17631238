// A sweep runs the plan once, now, on evidence of its own, and follows up until nothing is undecided.

import { createMemo } from '../basics/memo.ts';
import { createEvidenceStore } from '../evidence/store.ts';
import { diagnose } from '../findings/engine.ts';
import { onsetOf, toFinding } from '../findings/tracker.ts';
import { concernsTenant } from '../kinds/traits.ts';
import { emptyNamespaces, focusPlan, type SweepRequest } from '../plan/focus.ts';
import type { Plan } from '../plan/plan.ts';
import type { Probe } from '../probes/probe.ts';
import type { Budget, Rates } from './budget.ts';
import { createDispatcher } from './dispatcher.ts';
import { createLender } from './lender.ts';
import type { Assessment } from './monitor.ts';
import { createSweepQueue } from './sweep-queue.ts';
import { snapshotOf, type World } from './world.ts';

// In timeouts. At the default of 2 s: a deadline of 13.5 s, a tick of 100 ms, repeats 500 ms apart.
const DEADLINE = 6.75;
const TICK = 0.05;
const REPEAT_GAP = 0.25;
// A slow path is repeated at these multiples of that gap, so as not to fall in step with a throttled server's bursts.
const UNEVEN_GAPS = [1, 0.6, 1.4, 0.8, 0.4, 1.2];
// Rotating probes that the budget has not reached by then are left out, and the report says so.
const ROTATION_DEADLINE = 1;
// What no cause claims gets this long for one to come forward.
const LAST_WORD = 1;

// From about 1,700 nodes on, the deadline grows with the cluster: to 28 s at the default timeout.
const NODES_PER_TIMEOUT = 250;
const LONGEST_DEADLINE = 14;

export const SWEEP_BURST_SECONDS = 3;

function sweepRates(nodes: number, timeoutMs: number): Rates {
  const perSecond = (perTimeout: number): number => (perTimeout * 1000) / timeoutMs;
  return {
    cluster: perSecond(Math.max(1000, nodes * 6)),
    bursts: perSecond(1000),
    upstream: perSecond(100),
    api: perSecond(20),
    hosts: perSecond(50),
    hostsPerAddress: perSecond(20),
  };
}

export interface Progress {
  planned: number;
  done: number;
  /** Failures that are being repeated or followed up. */
  undecided: number;
}

export interface Swept extends Assessment {
  startedAt: number;
  /** It ended because nothing was left to do, and not at its deadline. */
  isFinished: boolean;
}

export async function sweep(
  world: World,
  request: SweepRequest,
  budget: Budget,
  onProgress?: (progress: Progress) => void,
  deadlineInTimeouts: number = DEADLINE,
): Promise<Swept> {
  const store = createEvidenceStore(undefined, world.steady?.().series);
  const dispatcher = createDispatcher(world, store, budget);
  const { now: startedAt, settings } = world.situation();
  const { timeoutMs } = settings;
  let currentPlan: Plan | undefined;
  const queue = createSweepQueue(store, dispatcher, request, createLender(world, store, startedAt));
  const memo = createMemo();
  let standing = { ids: '', since: startedAt };

  for (;;) {
    const situation = world.situation();
    const { now, topology } = situation;
    if (situation.plan !== currentPlan) {
      currentPlan = situation.plan;
      queue.setPlan(focusPlan(situation, request, memo));
    }
    const { next, outstanding } = queue.turn(situation, now - startedAt > ROTATION_DEADLINE * timeoutMs);
    store.precedents = world.steady?.().precedents ?? {};
    const snapshot = { ...snapshotOf(situation, store, true), sweptSince: startedAt };
    const diagnosis = diagnose(snapshot, topology);
    const planned = store.series.size - store.index.followUps.size;
    onProgress?.({ planned, done: Math.max(0, planned - outstanding), undecided: diagnosis.undecided.length });
    const ids = diagnosis.conclusions
      .filter(({ severity }) => severity !== 'info')
      .map(({ id }) => id)
      .join();
    if (ids !== standing.ids) standing = { ids, since: now };
    const lastWordDue =
      diagnosis.conclusions.some(({ cause }) => cause.basis === 'leftovers') &&
      now - standing.since < LAST_WORD * timeoutMs;
    const settled = outstanding + diagnosis.undecided.length === 0 && !diagnosis.awaiting && !lastWordDue;

    const deadline = Math.max(deadlineInTimeouts, Math.min(LONGEST_DEADLINE, topology.nodes.size / NODES_PER_TIMEOUT));
    if (settled || now - startedAt >= deadline * timeoutMs) {
      const undecided = diagnosis.withheld.size > 0 || diagnosis.undecided.some(({ probe }) => !concernsTenant(probe));
      const findings = diagnosis.conclusions
        .filter(({ cause }) => !(undecided && cause.basis === 'leftovers'))
        .map((each) => toFinding(each, onsetOf(each, startedAt), now));
      for (const namespace of emptyNamespaces(situation, request)) {
        const reason = 'It has no Service and no ingress host, or the config excludes it.';
        diagnosis.notChecked.push({ check: `namespace ${namespace}`, reason, nodes: [], names: [] });
      }
      return {
        snapshot,
        topology,
        diagnosis,
        findings,
        undecided,
        startedAt,
        isFinished: settled,
      };
    }

    const rates = sweepRates(topology.nodes.size, timeoutMs);
    const gapMs = REPEAT_GAP * timeoutMs;
    const gapOf = ({ id }: Probe): number => {
      const series = store.series.get(id);
      const isSlow = series?.failures === 0 && store.index.sluggish.has(series);
      return gapMs * (isSlow ? (UNEVEN_GAPS[series.samples.length % UNEVEN_GAPS.length] ?? 1) : 1);
    };
    // Follow-ups go first, so that a long list of names cannot keep a failure from being confirmed.
    dispatcher.dispatch(
      diagnosis.wanted.map((probe) => ({ probe, gapMs: gapOf(probe), hurried: true })),
      now,
      rates,
    );
    dispatcher.dispatch(
      next.map((probe) => ({ probe, gapMs })),
      now,
      rates,
    );
    await world.sleep(TICK * timeoutMs);
  }
}
