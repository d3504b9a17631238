// Turns a stream of diagnoses into findings that open once they have held, and clear on fresh success.
import { least } from '../basics/collections.ts';
import { configInvalid } from '../causes/config-invalid.ts';
import type { Statement } from '../cluster/statement.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Probe } from '../kinds/index.ts';
import { type Claim, failedAt, healing } from '../readings/base/healing.ts';
import { nodesThatOnlySeemDown } from '../readings/disturbances/api-return.ts';
import { isBad, read } from '../readings/index.ts';
import type { Conclusion, Diagnosis } from './engine.ts';

export interface OpenFinding extends Statement {
  id: string;
  code: string;
  since: number;
  /** When a diagnosis last found it. Until fresh success it stays open, unconfirmed. */
  confirmedAt: number;
}

export interface Changes {
  opened: OpenFinding[];
  cleared: OpenFinding[];
}

export interface Tracker {
  update(diagnosis: Diagnosis, snapshot: Snapshot): Changes;
  tracked(): Tracked[];
  /** Conclusions above info that are waiting out their hold. */
  waiting(): Conclusion[];
  /** What keeps a finding open, and has not run since that was last found. In a large cluster, a turn takes minutes. */
  awaited(): Probe[];
}

export interface Tracked {
  finding: OpenFinding;
  /** The failures that it stood on. */
  claims: Claim[];
}

/** A conclusion that is waiting out its hold. */
type Candidate = { conclusion: Conclusion } & Record<'firstSeenAt' | 'leftoversEndAt' | 'seenAt', number>;

// This bridges a replaced pod, whose probes start afresh, and a fault that comes and goes.
const CLEAR_AFTER_ROUNDS = 2;
const RESTART_ROUNDS = 4;
// Enough to show that a fault has healed, however wide it was.
const CLAIMS_KEPT = 200;
// A cached answer that expires this soon is waited out, and a finding can still open within 30 s.
const OUTWAIT_CACHE_MS = 15_000;

export function toFinding({ cause, claims, ...statement }: Conclusion, since: number, now: number): OpenFinding {
  return { ...statement, code: cause.code, since, confirmedAt: now };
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

  return {
    tracked: () => [...open.values()],
    awaited: () => awaited,
    waiting: () =>
      [...candidates.values()].map((each) => each.conclusion).filter(({ severity }) => severity !== 'info'),
    update({ conclusions, undecided, awaiting, withheld, impossible }, snapshot) {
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

      for (const conclusion of conclusions) {
        if (isFrozen(conclusion.cause.code)) continue;
        const { id, claims, cause, cachedForMs = 0 } = conclusion;
        const known = open.get(id);
        const firstSeenAt = earlier.get(id)?.firstSeenAt ?? now;
        // Failures left over from a fault that has just healed must not open another finding.
        const leftoversEndAt =
          earlier.get(id)?.leftoversEndAt ?? now + (cachedForMs <= OUTWAIT_CACHE_MS ? cachedForMs : 0);
        const failedAgain = claims.length === 0 || claims.some((failure) => failedAt(failure) >= leftoversEndAt);
        if (!known && (now - firstSeenAt < cause.holdRounds * settings.roundMs || !failedAgain)) {
          candidates.set(id, { conclusion, firstSeenAt, leftoversEndAt, seenAt: now });
          continue;
        }
        const narrower =
          conclusion.tied &&
          known &&
          !known.finding.tied &&
          known.finding.nodes?.every((node) => conclusion.nodes?.includes(node));
        const finding = narrower
          ? { ...known.finding, confirmedAt: now }
          : toFinding(conclusion, known?.finding.since ?? onsetOf(conclusion, firstSeenAt), now);
        const kept = read.longestFirst(claims).slice(0, CLAIMS_KEPT);
        open.set(id, { finding, claims: kept.map(({ probe }) => probe) });
        for (const { probe } of claims) takenOver.add(probe.id);
        if (!known) changes.opened.push(finding);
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
        const proof = healing(snapshot, claims, finding, (id) => takenOver.has(id) || impossible.has(id));
        awaited.push(...proof.overdue.slice(0, CLAIMS_KEPT));
        return proof.hasHealed;
      }

      for (const [id, tracked] of open) {
        const { code, confirmedAt } = tracked.finding;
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
        if (replaced || (absentMs >= CLEAR_AFTER_ROUNDS * settings.roundMs && hasHealed(tracked))) {
          open.delete(id);
          changes.cleared.push(tracked.finding);
        }
      }
      return changes;
    },
  };
}
