// Gathers the failures that ended without a finding, and tells them from lost packets.

import { greatest, least } from '../basics/collections.ts';
import type { Blip } from '../cluster/happenings.ts';
import { FAILURES_TO_CONFIRM, type Series } from '../evidence/series.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Conclusion, Diagnosis } from '../findings/engine.ts';
import type { Review } from '../findings/hindsight.ts';
import type { OpenFinding, Tracked } from '../findings/tracker.ts';
import { checkOf, concernsTenant, isLocal } from '../kinds/traits.ts';
import { joinSpans, overlaps, RUN_GAP_ROUNDS, type Span } from '../readings/episodes/spans.ts';
import type { Spell } from '../readings/episodes/spells.ts';
import { checkIn, failedTogether, isMoreThanLoss, metAgentRestart } from './chance.ts';
import { describeBlip } from './describe-blip.ts';

export interface Tick {
  snapshot: Snapshot;
  diagnosis: Diagnosis;
  open: Tracked[];
  opened: OpenFinding[];
  review?: Review;
  /** Those that have ended since the last tick. */
  spells: Spell[];
}

export interface BlipLog {
  update(tick: Tick): void;
  /** The newest first. It is the same list until it changes. */
  blips(): Blip[];
}

export const MAX_BLIPS = 100;
const MAX_SPELLS = 50_000;
const CLAIMS_MARKED = 5000;
const MAX_SUSPECTS = 20;
// The last path has reported its recovery by then.
const QUIET_ROUNDS = 1.8;
// The paths of one fault begin and end within this of each other.
const NEAR_ROUNDS = 1;
const KEPT_ROUNDS = 12;
// A fault on these paths costs packets on all others.
const BASIC_CHECKS = ['dns-cluster', 'echo-pod'];
const BESIDE_A_FAULT = { paths: 10, share: 0.6 };

const spanOf = ({ since, until }: Blip): Span => ({ from: Date.parse(since), to: Date.parse(until) });
const isClusterFault = ({ severity, tenant }: Pick<OpenFinding, 'severity' | 'tenant'>): boolean =>
  severity !== 'info' && !tenant;

export function createBlipLog(blips: Blip[] = []): BlipLog {
  /** When a path's failure was last put down to a finding, or to something that is no fault. */
  const accountedAt = new WeakMap<Series, number>();
  /** When a finding last stood on a path of each check. */
  const claimedAt = new Map<string, number>();
  /** When the latest findings began. */
  let onsets: number[] = [];
  let suspects: { conclusion: Conclusion; span: Span; isReviewed: boolean }[] = [];
  let ended: Spell[] = [];

  function markAccounted({ snapshot: { series, now }, diagnosis, open }: Tick): void {
    const ids = new Set(open.map(({ finding }) => finding.id));
    const standing = diagnosis.conclusions.filter(({ id }) => ids.has(id));
    for (const failures of [diagnosis.expected, ...standing.map(({ claims }) => claims)])
      for (const { probe } of failures.slice(0, CLAIMS_MARKED)) {
        const path = series.get(probe.id);
        if (path) accountedAt.set(path, now);
      }
    for (const { claims } of standing.filter(isClusterFault))
      for (const { probe } of claims.slice(0, CLAIMS_MARKED)) claimedAt.set(checkOf(probe) ?? '', now);
  }

  function noteSuspects({ snapshot: { now }, diagnosis, review }: Tick): void {
    const isCause = (each: Conclusion): boolean =>
      isClusterFault(each) && each.claims.length > 0 && each.cause.basis !== 'leftovers';
    for (const conclusion of diagnosis.conclusions.filter(isCause)) {
      const others = suspects.filter((each) => each.isReviewed || each.conclusion.id !== conclusion.id);
      suspects = [{ conclusion, span: { from: now, to: now }, isReviewed: false }, ...others];
    }
    if (review?.found && isCause(review.found.conclusion))
      suspects.unshift({ conclusion: review.found.conclusion, span: review.episode, isReviewed: true });
    suspects = suspects.slice(0, MAX_SUSPECTS);
  }

  function isUnaccounted(spell: Spell, { settings: { roundMs }, startedAt }: Snapshot): boolean {
    const { series, from, failures } = spell;
    const { probe } = series;
    if (series.everyMs === undefined || !checkOf(probe) || concernsTenant(probe) || isLocal(probe)) return false;
    if ((accountedAt.get(series) ?? -Infinity) >= from || from < startedAt) return false;
    if (onsets.some((at) => Math.abs(from - at) <= 2 * roundMs)) return false;
    // A standing fault also costs a packet here and there on paths that its finding does not claim.
    return failures >= FAILURES_TO_CONFIRM || (claimedAt.get(checkIn(spell)) ?? -Infinity) < from - roundMs;
  }

  /** A verdict on the whole episode goes before one from its midst. */
  function causeOf(span: Span, seeds: Spell[], { settings }: Snapshot): Conclusion | undefined {
    const ids = new Set(seeds.map(({ series }) => series.probe.id));
    const fitting = suspects.filter(
      (each) =>
        overlaps(each.span, span, settings.roundMs) &&
        each.conclusion.claims.filter(({ probe }) => ids.has(probe.id)).length * 3 > ids.size,
    );
    return (fitting.find(({ isReviewed }) => isReviewed) ?? fitting[0])?.conclusion;
  }

  function record(spells: Spell[], seeds: Spell[], { snapshot, open }: Tick): void {
    const { roundMs } = snapshot.settings;
    const ids = new Set(seeds.map(({ series }) => series.probe.id));
    if (open.some(({ finding, claims }) => finding.rhythm && claims.some(({ id }) => ids.has(id)))) return;
    const span = {
      from: least(spells.map(({ from }) => from)),
      to: greatest(spells.map(({ to }) => to)) + RUN_GAP_ROUNDS * roundMs,
    };
    const cause = causeOf(span, seeds, snapshot);
    const blip = describeBlip(span, spells, cause, snapshot);
    const checks = [...BASIC_CHECKS, ...blip.paths.map(({ check }) => check)];
    const isBesideFault = checks.some((check) => (claimedAt.get(check) ?? -Infinity) >= span.from - roundMs);
    const standsOut = spells.length >= BESIDE_A_FAULT.paths && blip.share >= BESIDE_A_FAULT.share;
    if ((isBesideFault && !standsOut) || open.some(({ finding }) => finding.id === cause?.id)) return;
    // The paths that recover last belong to the blip that is there already.
    const [last] = blips;
    if (last && overlaps(spanOf(last), span)) {
      const size = ({ paths }: Blip): number => paths.reduce((sum, { failed }) => sum + failed, 0);
      if (size(blip) > size(last)) blips = [{ ...blip, cause: blip.cause ?? last.cause }, ...blips.slice(1)];
    } else blips = [blip, ...blips].slice(0, MAX_BLIPS);
  }

  /** What came before a finding, on its paths and since its start, was that finding. */
  function yieldTo({ id, since }: OpenFinding, { open, snapshot: { series, settings } }: Tick): void {
    const claims = open.find(({ finding }) => finding.id === id)?.claims ?? [];
    const checks = new Set(claims.flatMap((claim) => series.get(claim.id) ?? []).map(({ probe }) => checkOf(probe)));
    const isPart = (blip: Blip): boolean =>
      spanOf(blip).to >= since - settings.roundMs && blip.paths.some(({ check }) => checks.has(check));
    if (blips.some(isPart)) blips = blips.filter((blip) => !isPart(blip));
    if (claims.length > 0) onsets = [since, ...onsets].slice(0, MAX_SUSPECTS);
  }

  return {
    blips: () => blips,
    update(tick) {
      const { snapshot } = tick;
      const { now, settings } = snapshot;
      const nearMs = NEAR_ROUNDS * settings.roundMs;
      markAccounted(tick);
      noteSuspects(tick);
      for (const finding of tick.opened.filter(isClusterFault)) yieldTo(finding, tick);
      ended = ended
        .concat(tick.spells)
        .filter((spell) => isUnaccounted(spell, snapshot) && !metAgentRestart(spell, snapshot))
        .filter(({ failures, to }) => failures > 1 || now - to < KEPT_ROUNDS * settings.roundMs)
        .slice(-MAX_SPELLS);
      const seeds = new Set([...ended.filter(({ failures }) => failures > 1), ...failedTogether(ended, snapshot)]);
      for (const span of joinSpans([...seeds], nearMs)) {
        const isOver = now - span.to >= QUIET_ROUNDS * settings.roundMs;
        if (!isOver && span.to - span.from < KEPT_ROUNDS * settings.roundMs) continue;
        const own = [...seeds].filter((spell) => overlaps(spell, span));
        const checks = new Set(own.map(checkIn));
        // A lone failure beside the rest counts only if it is of their kind.
        const isPart = (spell: Spell): boolean => overlaps(spell, span, checks.has(checkIn(spell)) ? nearMs / 2 : 0);
        const spells = ended.filter(isPart);
        ended = ended.filter((spell) => !isPart(spell));
        if (own.length > 0 && isMoreThanLoss(spells, snapshot)) record(spells, own, tick);
      }
    },
  };
}
