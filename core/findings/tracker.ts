// Turns a stream of diagnoses into findings that open once they have held, and clear on fresh success.
import { greatest, least } from '../basics/collections.ts';
import { configInvalid } from '../causes/config-invalid.ts';
import type { Statement } from '../cluster/statement.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Probe } from '../kinds/index.ts';
import { type Claim, failedAt, healing } from '../readings/base/healing.ts';
import { nodesThatOnlySeemDown } from '../readings/disturbances/api-return.ts';
import { isBad, read } from '../readings/index.ts';
import type { Conclusion, Diagnosis } from './engine.ts';
import type { Review } from './hindsight.ts';
import { createHistory } from './history.ts';
import { APART_ROUNDS, type Rhythm, SHORT_ROUNDS, withRhythm } from './rhythm.ts';
import { createUpheavals } from './upheavals.ts';
import { createWitnesses } from './witnesses.ts';

export interface OpenFinding extends Statement {
  id: string;
  code: string;
  since: number;
  /** When a diagnosis last found it. Until fresh success it stays open, unconfirmed. */
  confirmedAt: number;
  /** When the newest of its probes failed. A finding that stands on no probe lacks it. */
  failedAt?: number;
  /** Set where the fault comes and goes. */
  rhythm?: Rhythm;
}

export interface Changes {
  opened: OpenFinding[];
  cleared: OpenFinding[];
}

export interface Tracker {
  /** `review` is what was found in looking back on an episode that has just ended. */
  update(diagnosis: Diagnosis, snapshot: Snapshot, review?: Review): Changes;
  tracked(): Tracked[];
  /** Conclusions above info that are waiting out their hold. */
  waiting(): Conclusion[];
  /** What keeps a finding open, and has not run since that was last found. In a large cluster, a turn takes minutes. */
  awaited(): Probe[];
  /** The dead paths that must run once more, at once, for a finding to open without its hold. */
  witnesses(): Probe[];
}

export interface Tracked {
  finding: OpenFinding;
  /** The failures that it stood on. */
  claims: Claim[];
}

/** A conclusion that is waiting out its hold. */
type Candidate = { conclusion: Conclusion } & Record<'firstSeenAt' | 'leftoversEndAt' | 'seenAt', number>;

// This bridges a replaced pod, whose probes start afresh.
const CLEAR_AFTER_ROUNDS = 2;
const RESTART_ROUNDS = 4;
// The edges of an episode can look like another fault, which must therefore hold for this much longer.
const EDGE_ROUNDS = 2;
// An outage that may be part of an ordinary event has no witnesses, and must hold for this much longer.
const UPHEAVAL_ROUNDS = 1;
// Enough to show that a fault has healed, however wide it was.
const CLAIMS_KEPT = 200;
// A cached answer that expires this soon is waited out, and a finding can still open within 30 s.
const OUTWAIT_CACHE_MS = 15_000;

export function toFinding({ cause, claims, ...statement }: Conclusion, since: number, now: number): OpenFinding {
  const newest = claims.length > 0 ? Math.max(since, greatest(claims.map(failedAt))) : undefined;
  return { ...statement, code: cause.code, since, confirmedAt: now, failedAt: newest };
}

export function onsetOf({ claims }: Conclusion, otherwise: number): number {
  return Math.min(otherwise, least(claims.filter(isBad).map(({ since }) => since)));
}

export function createTracker(restored: Tracked[] = []): Tracker {
  const open = new Map(restored.map((each) => [each.finding.id, each]));
  let candidates = new Map<string, Candidate>();
  let blindUntil = 0;
  let unreadUntil = 0;
  let awaited: Probe[] = [];
  const history = createHistory(restored.map(({ finding }) => finding));
  const witnesses = createWitnesses();
  const upheavals = createUpheavals();

  function confirm(conclusion: Conclusion, since: number, now: number, rhythm: Rhythm | undefined): OpenFinding {
    const known = open.get(conclusion.id)?.finding;
    const narrower =
      conclusion.tied && known && !known.tied && known.nodes?.every((node) => conclusion.nodes?.includes(node));
    const latest = toFinding(conclusion, known?.since ?? since, now);
    const finding = narrower ? { ...known, confirmedAt: now, failedAt: latest.failedAt } : withRhythm(latest, rhythm);
    const kept = read.longestFirst(conclusion.claims).slice(0, CLAIMS_KEPT);
    open.set(conclusion.id, { finding, claims: kept.map(({ probe }) => probe) });
    return finding;
  }

  /** Gives the verdict on an episode, once that is believed. Without one, the episode keeps its paths' finding open. */
  function recall({ found, episode, paths }: Review, snapshot: Snapshot) {
    const rhythm = found && history.recall(found, snapshot);
    if (rhythm) return { conclusion: found.conclusion, rhythm };
    for (const [id, { finding, claims }] of open) {
      const isItsOwn = finding.rhythm && claims.filter((claim) => paths.has(claim.id)).length * 2 > paths.size;
      const renewed = isItsOwn && history.relapse(id, episode, snapshot);
      if (renewed) open.set(id, { claims, finding: { ...finding, rhythm: renewed } });
    }
    return undefined;
  }

  /** Whether most of its failures are on paths that an intermittent finding already accounts for. */
  function mayBeAnEdge({ claims }: Conclusion): boolean {
    const paths = new Set(
      [...open.values()].flatMap((each) => (each.finding.rhythm ? each.claims : [])).map(({ id }) => id),
    );
    return paths.size > 0 && claims.filter(({ probe }) => paths.has(probe.id)).length * 2 > claims.length;
  }

  function extraRoundsFor(conclusion: Conclusion, snapshot: Snapshot): number {
    if (mayBeAnEdge(conclusion)) return EDGE_ROUNDS;
    return conclusion.cause.outageRounds !== undefined && upheavals.mayExplain(conclusion, snapshot)
      ? UPHEAVAL_ROUNDS
      : 0;
  }

  return {
    tracked: () => [...open.values()],
    awaited: () => awaited,
    witnesses: witnesses.called,
    waiting: () =>
      [...candidates.values()].map((each) => each.conclusion).filter(({ severity }) => severity !== 'info'),
    update({ conclusions, undecided, awaiting, withheld, impossible, expected, disturbed }, snapshot, review) {
      const { now, settings } = snapshot;
      const changes: Changes = { opened: [], cleared: [] };
      const earlier = candidates;
      candidates = new Map();
      const takenOver = new Set<string>();

      // In a pause every finding would seem to have lost its subject. A bad config may be why it does not end.
      const isFrozen = (code: string): boolean => settings.paused && code !== configInvalid.code;
      const { loaded, incomplete } = snapshot.inventory;
      const isBlind = settings.paused || !loaded || nodesThatOnlySeemDown(snapshot, now).length > 0;
      blindUntil = isBlind ? now : Math.max(blindUntil, snapshot.startedAt);
      // What an earlier aggregator found may concern just what this one is not allowed to read.
      if (incomplete) unreadUntil = now;

      witnesses.follow({ conclusions, disturbed }, snapshot);
      upheavals.follow(snapshot);
      for (const conclusion of conclusions) {
        if (isFrozen(conclusion.cause.code)) continue;
        const { id, claims, cause, cachedForMs = 0 } = conclusion;
        const known = open.get(id);
        const firstSeenAt = earlier.get(id)?.firstSeenAt ?? now;
        // Failures left over from a fault that has just healed must not open another finding.
        const leftoversEndAt =
          earlier.get(id)?.leftoversEndAt ?? now + (cachedForMs <= OUTWAIT_CACHE_MS ? cachedForMs : 0);
        const failedAgain = claims.length === 0 || claims.some((failure) => failedAt(failure) >= leftoversEndAt);
        const extraRounds = known ? 0 : extraRoundsFor(conclusion, snapshot);
        const vouched = known || extraRounds > 0 ? undefined : witnesses.vouchFor(conclusion, firstSeenAt, snapshot);
        const hasHeld =
          vouched ?? (now - firstSeenAt >= (cause.holdRounds + extraRounds) * settings.roundMs && failedAgain);
        if (!known && !hasHeld && !history.glimpse(conclusion, snapshot)) {
          candidates.set(id, { conclusion, firstSeenAt, leftoversEndAt, seenAt: now });
          continue;
        }
        const onset = onsetOf(conclusion, firstSeenAt);
        // While an episode begins and ends, the blame moves about. It is judged as a whole once it is over.
        const isEdge =
          known?.finding.rhythm &&
          known.finding.nodes?.join() !== conclusion.nodes?.join() &&
          (known.finding.nodes ?? []).some((node) => conclusion.nodes?.includes(node)) &&
          now - onset < SHORT_ROUNDS * settings.roundMs;
        if (isEdge) continue;
        const finding = confirm(conclusion, onset, now, history.see(conclusion, onset, snapshot));
        for (const { probe } of claims) takenOver.add(probe.id);
        if (!known) changes.opened.push(finding);
      }

      const recalled = review && !settings.paused ? recall(review, snapshot) : undefined;
      if (recalled) {
        const { conclusion, rhythm } = recalled;
        const isKnown = open.has(conclusion.id);
        const finding = confirm(conclusion, rhythm.firstAt, now, rhythm);
        candidates.delete(conclusion.id);
        for (const { probe } of conclusion.claims) takenOver.add(probe.id);
        if (!isKnown) changes.opened.push(finding);
      }

      // A verdict that is in doubt for a moment, as while a control is renewed, need not start its hold again.
      const inDoubt = new Set(earlier.size > 0 ? undecided.map(({ probe }) => probe.id) : []);
      for (const [id, candidate] of earlier) {
        const isBrief = now - candidate.seenAt <= settings.roundMs && !candidates.has(id) && !open.has(id);
        const { claims, cause } = candidate.conclusion;
        const isInDoubt = claims.length === 0 ? awaiting : claims.some(({ probe }) => inDoubt.has(probe.id));
        if (isBrief && isInDoubt && cause.basis !== 'leftovers') candidates.set(id, candidate);
      }

      awaited = [];
      function hasHealed({ claims, finding }: Tracked): boolean {
        // A finding about many hosts clears on the passes of a few, which excuse the older failures of the rest.
        const excused = new Set(finding.tenant && claims.length > 1 ? expected.map(({ probe }) => probe.id) : []);
        const isAccountedFor = (id: string): boolean => takenOver.has(id) || impossible.has(id) || excused.has(id);
        const proof = healing(snapshot, claims, finding, isAccountedFor);
        awaited.push(...proof.overdue.slice(0, CLAIMS_KEPT));
        return proof.hasHealed;
      }

      for (const [id, tracked] of open) {
        const { code, confirmedAt, rhythm } = tracked.finding;
        if (isFrozen(code)) continue;
        if (withheld.has(code)) {
          open.set(id, { ...tracked, finding: { ...tracked.finding, confirmedAt: now } });
          continue;
        }
        // After a restart or a pause, a cause needs time to gather its evidence again.
        const sightAt = Math.max(blindUntil, confirmedAt < snapshot.startedAt ? unreadUntil : 0);
        const regathers = confirmedAt < sightAt && !settings.paused;
        const absentMs = now - (regathers ? sightAt + RESTART_ROUNDS * settings.roundMs : confirmedAt);
        const replaced = tracked.claims.length > 0 && tracked.claims.every((probe) => takenOver.has(probe.id));
        if (confirmedAt === now || !loaded) continue;
        // A verdict that stands on no failure has no paths to show its end, only its absence while nothing is in doubt.
        const isQuiet = !awaiting && undecided.length === 0 && absentMs >= APART_ROUNDS * settings.roundMs;
        if (tracked.claims.length === 0 && isQuiet) history.end(id);
        const isOver = !replaced && absentMs >= CLEAR_AFTER_ROUNDS * settings.roundMs && hasHealed(tracked);
        if (isOver) history.end(id);
        if (replaced || (isOver && now >= (rhythm?.overAt ?? 0))) {
          open.delete(id);
          changes.cleared.push(tracked.finding);
        }
      }
      return changes;
    },
  };
}
