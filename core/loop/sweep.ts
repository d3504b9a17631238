// A sweep runs the plan once, now, on evidence of its own, and follows up until nothing is undecided.

import type { Steps } from '../basics/steps.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { createEvidenceStore, type EvidenceStore } from '../evidence/store.ts';
import { type Diagnosis, diagnoseInSteps } from '../findings/engine.ts';
import { onsetOf, toFinding } from '../findings/tracker.ts';
import { concernsTenant } from '../kinds/traits.ts';
import { emptyNamespaces, focusPlan, type SweepRequest } from '../plan/focus.ts';
import type { Plan } from '../plan/plan.ts';
import type { Probe } from '../probes/probe.ts';
import type { Topology } from '../topology/topology.ts';
import type { Budget } from './budget.ts';
import { createDispatcher } from './dispatcher.ts';
import { createLender } from './lender.ts';
import type { Assessment } from './monitor.ts';
import { type Admit, createSweepQueue } from './sweep-queue.ts';
import { sweepRates } from './sweep-rates.ts';
import { inTurns, type Situation, snapshotOf, type World } from './world.ts';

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

// A complete sweep goes on while it gets further, for at most this many deadlines.
const MAX_DEADLINES = 10;
// With more probes than this still to run, a diagnosis is costly and far from final, so it is made once a repeat.
const MANY_OUTSTANDING = 10_000;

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

/** What an earlier part of the same sweep has seen. */
export interface Earlier {
  admit: Admit;
  /** Those that looked wrong then, and have not run since. */
  overdue(diagnosis: Diagnosis, topology: Topology): Probe[];
  /** How many failures still stand in the way of a verdict on a name. */
  backlog(diagnosis: Diagnosis): number;
  isPatient(): boolean;
}

interface Examined {
  at: number;
  diagnosis: Diagnosis;
  overdue: Map<string, Probe>;
}

export const createSweepStore = (world: World): EvidenceStore =>
  createEvidenceStore(undefined, world.steady?.().series);

/** In timeouts. */
export function usualDeadline({ topology }: Pick<Situation, 'topology'>, least: number = DEADLINE): number {
  return Math.max(least, Math.min(LONGEST_DEADLINE, topology.nodes.size / NODES_PER_TIMEOUT));
}

export async function sweep(
  world: World,
  request: SweepRequest,
  budget: Budget,
  onProgress?: (progress: Progress) => void,
  deadlineInTimeouts: number = DEADLINE,
  { store, earlier }: { store: EvidenceStore; earlier?: Earlier } = { store: createSweepStore(world) },
): Promise<Swept> {
  const dispatcher = createDispatcher(world, store, budget);
  const { now: startedAt, settings } = world.situation();
  const { timeoutMs } = settings;
  const gapMs = REPEAT_GAP * timeoutMs;
  let currentPlan: Plan | undefined;
  const queue = createSweepQueue(store, dispatcher, request, createLender(world, store, startedAt), earlier?.admit);
  let standing = { ids: '', since: startedAt };
  let furthest = { backlog: Number.POSITIVE_INFINITY, at: startedAt };
  let last: Examined | undefined;

  function isOutOfTime(situation: Situation): boolean {
    const deadlineMs = usualDeadline(situation, deadlineInTimeouts) * timeoutMs;
    const since = earlier?.isPatient() ? furthest.at : startedAt;
    return situation.now >= Math.min(since + deadlineMs, startedAt + MAX_DEADLINES * deadlineMs);
  }

  function gapOf({ id }: Probe): number {
    const series = store.series.get(id);
    const isSlow = series?.failures === 0 && store.index.sluggish.has(series);
    return gapMs * (isSlow ? (UNEVEN_GAPS[series.samples.length % UNEVEN_GAPS.length] ?? 1) : 1);
  }

  function* examine(snapshot: Snapshot, topology: Topology): Steps<Examined> {
    const diagnosis = yield* diagnoseInSteps(snapshot, topology);
    const overdue = new Map(earlier?.overdue(diagnosis, topology).map((probe) => [probe.id, probe]));
    return { at: snapshot.now, diagnosis, overdue };
  }

  /** Gives the result, once there is one. */
  function* turn(): Steps<Swept | undefined> {
    const planning = world.situation();
    if (planning.plan !== currentPlan) {
      currentPlan = planning.plan;
      queue.setPlan(yield* focusPlan(planning, request));
      yield;
    }
    const isLate = planning.now - startedAt > ROTATION_DEADLINE * timeoutMs;
    const { next, outstanding } = yield* queue.turn(planning, isLate);
    yield;
    const situation = { ...planning, now: world.situation().now };
    const { now, topology } = situation;
    const isOver = isOutOfTime(situation);
    store.precedents = world.steady?.().precedents ?? {};
    const snapshot = { ...snapshotOf(situation, store, true), sweptSince: startedAt };
    if (!last || isOver || outstanding <= MANY_OUTSTANDING || now - last.at >= gapMs)
      last = yield* store.holdStill(examine(snapshot, topology));
    const { diagnosis, overdue } = last;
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
    if ((settled && overdue.size === 0) || isOver)
      return { ...verdictOf({ snapshot, topology, diagnosis }, startedAt, request), startedAt, isFinished: settled };

    // At first the backlog still grows, as the plan is taken in.
    const backlog = earlier && isLate ? outstanding + earlier.backlog(diagnosis) : furthest.backlog;
    if (backlog < furthest.backlog) furthest = { backlog, at: backlog > 0 ? now : furthest.at };
    yield;
    const rates = sweepRates(situation);
    // Old failures may be many, so they leave the budget's first burst to what shows how things are now.
    const repeats = diagnosis.wanted.filter(({ id }) => !overdue.has(id)).concat(isLate ? [...overdue.values()] : []);
    // Follow-ups go first, so that a long list of names cannot keep a failure from being confirmed.
    yield* dispatcher.dispatchInSteps(
      repeats.map((probe) => ({ probe, gapMs: gapOf(probe), hurried: true })),
      world.situation().now,
      rates,
    );
    yield* dispatcher.dispatchInSteps(
      next.map((probe) => ({ probe, gapMs })),
      world.situation().now,
      rates,
    );
    return undefined;
  }

  for (;;) {
    const swept = await inTurns(world, turn());
    if (swept) return swept;
    await world.sleep(TICK * timeoutMs);
  }
}

function verdictOf(
  seen: Pick<Assessment, 'snapshot' | 'topology' | 'diagnosis'>,
  startedAt: number,
  request: SweepRequest,
): Assessment {
  const { snapshot, topology, diagnosis } = seen;
  const undecided = diagnosis.withheld.size > 0 || diagnosis.undecided.some(({ probe }) => !concernsTenant(probe));
  const findings = diagnosis.conclusions
    .filter(({ cause }) => !(undecided && cause.basis === 'leftovers'))
    .map((each) => toFinding(each, onsetOf(each, startedAt), snapshot.now));
  for (const namespace of emptyNamespaces({ ...snapshot, topology }, request)) {
    const reason = 'It has no Service and no ingress host, or the config excludes it.';
    diagnosis.notChecked.push({ check: `namespace ${namespace}`, reason, nodes: [], names: [] });
  }
  return { ...seen, findings, undecided };
}
