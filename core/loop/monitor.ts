// Continuous probing: each tick diagnoses the evidence so far, and asks for what is missing.

import { atOnce, mapInSteps, type Steps } from '../basics/steps.ts';
import type { Blip } from '../cluster/happenings.ts';
import { canRun } from '../evidence/runnable.ts';
import { FAILURES_TO_CONFIRM, lastSampledAt, type Series } from '../evidence/series.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { EvidenceStore } from '../evidence/store.ts';
import { type Conclusion, type Diagnosis, diagnoseInSteps } from '../findings/engine.ts';
import { createHindsight } from '../findings/hindsight.ts';
import { type Changes, createTracker, type OpenFinding, type Tracked } from '../findings/tracker.ts';
import { createBlipLog } from '../history/blips.ts';
import { SHELVES } from '../kinds/table.ts';
import { callsApi, concernsTenant } from '../kinds/traits.ts';
import { LARGE_CLUSTER_NODES } from '../plan/context.ts';
import { HOSTS_PER_ROUND } from '../plan/ingress.ts';
import type { Plan } from '../plan/plan.ts';
import type { Probe } from '../probes/probe.ts';
import { createSpellLog } from '../readings/episodes/spells.ts';
import type { Topology } from '../topology/topology.ts';
import { createBudget, type Rates } from './budget.ts';
import { createDispatcher, type Wish } from './dispatcher.ts';
import { createLearner } from './precedents.ts';
import { dueForRecheck } from './rechecks.ts';
import { type Situation, snapshotOf, type World } from './world.ts';

/** What a report is made from. */
export interface Assessment {
  snapshot: Snapshot;
  topology: Topology;
  diagnosis: Diagnosis;
  findings: OpenFinding[];
  /** Something of the cluster's fails, and it is too early to say why. */
  undecided: boolean;
}

export interface Recurring {
  /** The open findings whose faults come and go. */
  tracked: Tracked[];
  /** Paths keep failing in episodes, and it is too early to say why. */
  isSuspected: boolean;
}

export interface Ticked {
  assessment: Assessment;
  plan: Plan;
  changes: Changes;
}

export interface Monitor {
  /** A tick does this by itself. Doing it before splits the work. */
  adopt(plan: Plan): Steps;
  tick(): Ticked;
  /** One must end before the next begins. */
  tickInSteps(): Steps<Ticked>;
  tracked(): Tracked[];
  recurring(): Recurring;
  blips(): Blip[];
}

export const TICKS_PER_ROUND = 10;
// A follow-up runs this often a round at first, and slows to once a round as it ages.
const FOLLOW_UPS_PER_ROUND = 5;
// In its first round it is repeated at every tick while it is unanswered, so that the timeouts overlap.
const OVERLAP_ROUNDS = 0.8 / TICKS_PER_ROUND;
// An abandoned host may fail for months. This still clears it within a minute of its healing.
const TENANT_REPEAT_ROUNDS = 4;
const FORGET_AFTER_ROUNDS = 4;
const BURST_ROUNDS = 0.6;
// It is the first to show that a fault has ended, so it goes before plain repeats.
const FAILING_CONTROL_RANK = 0.5;
const OPEN_CONTROL_RANK = FAILURES_TO_CONFIRM;
// Only a cause's new controls go before the one run that a finding needs to clear.
const CLEARING_RANK = FAILURES_TO_CONFIRM - 0.5;
const WITNESS_RANK = FAILURES_TO_CONFIRM + 1;
// A lookout for the next episode takes only what is left of the budget.
const LOOKOUT_RANK = -1;
// The hosts of open findings go first, in small numbers. Further repeats of them go last.
const OPEN_HOST_RANKS = { due: FAILURES_TO_CONFIRM + 2, rest: -0.5 };
const LONG_SHELVES_NODES = 1000;
const PACED_PER_ROUND = 5;
const PACED_CENTRALLY = SHELVES.filter(({ pacedBy }) => pacedBy === 'aggregator');

/** From 100 nodes up, no more than steady probing itself, so that an outage at most doubles our load. */
function followUpRates(nodes: number, roundMs: number): Rates {
  const perSecond = (perRound: number): number => (perRound * 1000) / roundMs;
  const large = nodes >= LARGE_CLUSTER_NODES;
  return {
    cluster: perSecond(large ? nodes * 3.3 : 500),
    paths: perSecond(Math.max(500, nodes * 5)),
    bursts: perSecond(large ? Math.max(225, nodes) : 500),
    upstream: perSecond(large ? 40 : 100),
    api: perSecond(25),
    hosts: perSecond(HOSTS_PER_ROUND),
    hostsPerAddress: perSecond(HOSTS_PER_ROUND),
  };
}

/**
 * Failures can turn up faster than they are repeated, so what is nearest to a finding is finished first: a cause's
 * controls, then the failures that lack one run. A host takes the node's view, and one more failure after those.
 * A control whose last run was before `staleBefore` is as urgent as one that has none.
 */
function rankOf(probe: Probe, series: Series | undefined, isControl: boolean, staleBefore: number): number {
  if (!concernsTenant(probe)) {
    const failures = series?.failures ?? 0;
    if (failures >= FAILURES_TO_CONFIRM) return isControl ? FAILING_CONTROL_RANK : 0;
    const lastAt = series && lastSampledAt(series);
    return isControl && (failures > 0 || lastAt === undefined || lastAt < staleBefore)
      ? OPEN_CONTROL_RANK
      : Math.max(failures, +isControl * 2);
  }
  if (!series?.samples.length) return FAILURES_TO_CONFIRM + 1;
  return probe.kind === 'host' && series.failures <= FAILURES_TO_CONFIRM ? series.failures : 0;
}

export function createMonitor(world: World, store: EvidenceStore, restored: Tracked[] = [], blips?: Blip[]): Monitor {
  const blipLog = createBlipLog(blips);
  const tracker = createTracker(restored);
  const spellLog = createSpellLog();
  const hindsight = createHindsight(spellLog);
  const learn = createLearner();
  let { roundMs } = world.situation().settings;
  const followUps = createDispatcher(world, store, createBudget((BURST_ROUNDS * roundMs) / 1000));
  const steady = createDispatcher(world, store, createBudget(roundMs / 1000));
  const wanted = new Map<string, { firstAt: number; lastAt: number }>();
  let pacedAt = 0;
  let currentPlan: Plan | undefined;

  function ranksOfOpenHosts(standing: Conclusion[], snapshot: Snapshot): Map<string, number> {
    const claims = standing.flatMap(({ tenant, claims }) => (tenant ? claims : []));
    return new Map([
      ...claims.map(({ probe }) => [probe.id, OPEN_HOST_RANKS.rest] as const),
      ...dueForRecheck(tracker.tracked(), snapshot).map(({ probe }) => [probe.id, OPEN_HOST_RANKS.due] as const),
    ]);
  }

  function* wishesOf(
    { wanted: probes, askedFor }: Diagnosis,
    ranks: Map<string, number>,
    lookouts: Probe[],
    now: number,
  ): Steps<Wish[]> {
    const wishes = yield* mapInSteps(probes, (probe, index): Wish => {
      const firstAt = wanted.get(probe.id)?.firstAt ?? now;
      wanted.set(probe.id, { firstAt, lastAt: now });
      // A new failure is urgent again, however long its probe has served as a control. So are the
      // runs after it, which show that it was one lost packet.
      const series = store.series.get(probe.id);
      const { failingSince, samples } = series ?? {};
      const failedAt = failingSince ?? samples?.findLast(({ fault }) => fault !== undefined)?.at ?? 0;
      const ageMs = now - Math.max(firstAt, failedAt);
      const slowestMs = roundMs * (concernsTenant(probe) ? TENANT_REPEAT_ROUNDS : 1);
      const gapMs = Math.min(slowestMs, Math.max(roundMs, ageMs / 2) / FOLLOW_UPS_PER_ROUND);
      const rank = ranks.get(probe.id) ?? rankOf(probe, series, index < askedFor, firstAt - roundMs);
      return {
        probe,
        gapMs: callsApi(probe) ? gapMs * 1.5 : gapMs,
        overlapMs: now - firstAt < roundMs ? OVERLAP_ROUNDS * roundMs : undefined,
        rank,
        // In a wide outage new controls keep coming, and would starve those that a verdict waits for.
        queuedAt: rank === OPEN_CONTROL_RANK ? firstAt : undefined,
        hurried: true,
      };
    });
    const witnesses = tracker.witnesses();
    for (const { id } of [...lookouts, ...witnesses])
      wanted.set(id, { firstAt: wanted.get(id)?.firstAt ?? now, lastAt: now });
    for (const probe of lookouts) {
      const gapMs = (roundMs / FOLLOW_UPS_PER_ROUND) * (callsApi(probe) ? 1.5 : 1);
      wishes.push({ probe, gapMs, rank: LOOKOUT_RANK, hurried: true, isLookout: true });
    }
    for (const probe of witnesses) wishes.push({ probe, gapMs: 0, rank: WITNESS_RANK, isWitness: true });
    for (const [id, { lastAt }] of wanted) {
      if (now - lastAt < FORGET_AFTER_ROUNDS * roundMs) continue;
      wanted.delete(id);
      store.forgetFollowUp(id);
    }
    return wishes;
  }

  function* adopt(plan: Plan): Steps {
    if (plan !== currentPlan) yield* store.setPlan(plan.groups);
    currentPlan = plan;
  }

  function* conclude(snapshot: Snapshot, topology: Topology) {
    const diagnosis = yield* diagnoseInSteps(snapshot, topology);
    const openIds = new Set(tracker.tracked().map(({ finding }) => finding.id));
    const standing = diagnosis.conclusions.filter(({ id }) => openIds.has(id));
    const spells = yield* spellLog.read(snapshot);
    const review = yield* hindsight.review(snapshot, topology, spells, standing, diagnosis.expected);
    yield;
    const changes = tracker.update(diagnosis, snapshot, review);
    blipLog.update({ snapshot, diagnosis, review, spells, open: tracker.tracked(), opened: changes.opened });
    return { diagnosis, standing, changes };
  }

  function* runPacedProbes({ now, startedAt, topology }: Situation, rates: Rates): Steps {
    // The budget saves up meanwhile, so walking the long shelves less often slows nothing down.
    if (topology.nodes.size >= LONG_SHELVES_NODES && now - pacedAt < roundMs / PACED_PER_ROUND) return;
    pacedAt = now;
    for (const { shelf } of PACED_CENTRALLY) {
      yield;
      // What fails is repeated as a follow-up.
      const passing = store.index
        .planned(shelf)
        .filter(({ probe, failures }) => failures === 0 || !followUps.isRunning(probe.id));
      steady.dispatchPlanned(passing, now, { ...rates, api: rates.api / 5 }, startedAt);
    }
  }

  const monitor: Monitor = {
    adopt,
    tick: () => atOnce(monitor.tickInSteps()),
    tracked: tracker.tracked,
    blips: blipLog.blips,
    recurring: () => ({
      tracked: tracker.tracked().filter(({ finding }) => finding.rhythm?.isFirm),
      isSuspected: hindsight.suspectsMore(),
    }),
    *tickInSteps() {
      const situation = world.situation();
      const { now, plan, topology } = situation;
      roundMs = situation.settings.roundMs;
      yield* adopt(plan);
      store.precedents = learn(store.precedents, situation, store.index);
      const snapshot = snapshotOf(situation, store, false);
      const { diagnosis, standing, changes } = yield* store.holdStill(conclude(snapshot, topology));

      const rates = followUpRates(topology.nodes.size, roundMs);
      const proofs = tracker.awaited().filter((probe) => canRun(probe, topology) && !concernsTenant(probe));
      yield* followUps.dispatchInSteps(
        [
          ...(yield* wishesOf(
            diagnosis,
            ranksOfOpenHosts(standing, snapshot),
            hindsight.lookouts(snapshot, topology),
            now,
          )),
          ...proofs.map((probe) => ({ probe, gapMs: roundMs, rank: CLEARING_RANK })),
        ],
        now,
        rates,
      );
      yield* runPacedProbes(situation, rates);

      const undecided =
        diagnosis.withheld.size > 0 ||
        hindsight.suspectsMore() ||
        tracker.waiting().some(({ tenant }) => !tenant) ||
        diagnosis.undecided.some(({ state, probe }) => state === 'bad' && !concernsTenant(probe));
      return {
        assessment: {
          snapshot,
          topology,
          diagnosis,
          findings: tracker.tracked().map(({ finding }) => finding),
          undecided,
        },
        plan,
        changes,
      };
    },
  };
  return monitor;
}
