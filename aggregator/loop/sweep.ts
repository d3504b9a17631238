// A sweep runs the plan once, now, on evidence of its own, and follows up until nothing is undecided.

import { setTimeout as sleep } from 'node:timers/promises';
import { diagnose } from '../diagnose/engine.ts';
import { onsetOf, toFinding } from '../diagnose/tracker.ts';
import { canRun } from '../diagnose/view.ts';
import { createEvidenceStore } from '../evidence/store.ts';
import { burstOf, isWatchedForLoss, SCREENING_RUNS } from '../plan/burst.ts';
import { emptyNamespaces, focusPlan, type SweepRequest } from '../plan/focus.ts';
import type { Plan } from '../plan/plan.ts';
import { concernsTenant, type PlannedProbe, type Probe } from '../plan/probe.ts';
import type { Budget, Rates } from './budget.ts';
import { createDispatcher } from './dispatcher.ts';
import type { Assessment } from './monitor.ts';
import { snapshotOf, type World } from './world.ts';

// In timeouts. At the default of 2 s: a deadline of 13.5 s, a tick of 100 ms, repeats 500 ms apart.
const DEADLINE = 6.75;
const TICK = 0.05;
const REPEAT_GAP = 0.25;
// Rotating probes that the budget has not reached by then are left out, and the report says so.
const ROTATION_DEADLINE = 1;
// What no cause claims gets this long for one to come forward.
const LAST_WORD = 1;

// All the paths of 20 nodes, and about what the budget lets start at once. Continuous probing watches the rest.
const MAX_SCREENS = 120;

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

/** Short bursts, since one run of each probe would miss partial loss. The nodes that were asked about go first. */
function screensOf(probes: PlannedProbe[], { nodes }: SweepRequest): Probe[] {
  const asked = (probe: Probe): number =>
    +(nodes.includes(probe.node) || ('peer' in probe && nodes.includes(probe.peer)));
  return probes
    .map(({ probe }) => probe)
    .filter(isWatchedForLoss)
    .filter((probe) => probe.kind === 'echo' || probe.server.role !== 'replica')
    .sort((a, b) => asked(b) - asked(a))
    .slice(0, MAX_SCREENS)
    .map((probe) => burstOf(probe, SCREENING_RUNS));
}

export interface Progress {
  planned: number;
  done: number;
  /** Failures that are being repeated or followed up. */
  undecided: number;
}

export async function sweep(
  world: World,
  request: SweepRequest,
  budget: Budget,
  onProgress?: (progress: Progress) => void,
  deadlineInTimeouts: number = DEADLINE,
): Promise<Assessment> {
  const store = createEvidenceStore();
  const dispatcher = createDispatcher(world, store, budget);
  const { now: startedAt, settings } = world.situation();
  const { timeoutMs } = settings;
  let currentPlan: Plan | undefined;
  let probes: PlannedProbe[] = [];
  let screens: Probe[] = [];
  let standing = { ids: '', since: startedAt };

  for (;;) {
    const situation = world.situation();
    const { now, topology } = situation;
    if (situation.plan !== currentPlan) {
      currentPlan = situation.plan;
      probes = focusPlan(situation, request);
      store.setPlan(probes);
      screens = screensOf(probes, request);
    }
    const snapshot = snapshotOf(situation, store.series, true);
    const diagnosis = diagnose(snapshot, topology);

    const late = now - startedAt > ROTATION_DEADLINE * timeoutMs;
    const outstanding = probes.filter(({ probe, rotating }) => {
      if (store.series.get(probe.id)?.samples.length !== 0 || !canRun(probe, topology)) return false;
      return dispatcher.isRunning(probe.id) || !(rotating && late);
    });
    const unscreened = screens.filter(
      (probe) =>
        !store.series.get(probe.id)?.samples.length &&
        canRun(probe, topology) &&
        (!late || dispatcher.isRunning(probe.id)),
    );
    onProgress?.({
      planned: probes.length,
      done: probes.length - outstanding.length,
      undecided: diagnosis.undecided.length,
    });
    const ids = diagnosis.conclusions
      .filter(({ severity }) => severity !== 'info')
      .map(({ id }) => id)
      .join();
    if (ids !== standing.ids) standing = { ids, since: now };
    const lastWordDue =
      diagnosis.conclusions.some(({ cause }) => cause.lastResort) && now - standing.since < LAST_WORD * timeoutMs;
    const settled =
      outstanding.length + unscreened.length + diagnosis.undecided.length === 0 && !diagnosis.awaiting && !lastWordDue;

    if (settled || now - startedAt >= deadlineInTimeouts * timeoutMs) {
      const undecided = diagnosis.undecided.some(({ probe }) => !concernsTenant(probe));
      const findings = diagnosis.conclusions
        .filter(({ cause }) => !(undecided && cause.lastResort))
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
      };
    }

    const rates = sweepRates(topology.nodes.size, timeoutMs);
    const gapMs = REPEAT_GAP * timeoutMs;
    // Follow-ups go first, so that a long list of names cannot keep a failure from being confirmed.
    dispatcher.dispatch(
      diagnosis.wanted.map((probe) => ({ probe, gapMs })),
      now,
      rates,
    );
    dispatcher.dispatch(
      [...outstanding.map(({ probe }) => probe), ...unscreened].map((probe) => ({ probe, gapMs })),
      now,
      rates,
    );
    await sleep(TICK * timeoutMs);
  }
}
