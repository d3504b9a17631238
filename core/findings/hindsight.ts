// A short episode of a fault is over before its timeouts are in, so it is diagnosed once it has ended.
import { median } from '../basics/collections.ts';
import type { Steps } from '../basics/steps.ts';
import { FAILURES_TO_CONFIRM, type Series } from '../evidence/series.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { leavesCluster, type Probe } from '../kinds/index.ts';
import { partialLoss } from '../readings/episodes/bursts.ts';
import { rewind } from '../readings/episodes/rewind.ts';
import { joinSpans, overlaps, type Span } from '../readings/episodes/spans.ts';
import type { Spell, SpellLog } from '../readings/episodes/spells.ts';
import { type Failure, read } from '../readings/index.ts';
import type { Topology } from '../topology/topology.ts';
import { type Conclusion, diagnoseInSteps } from './engine.ts';
import { createLookouts } from './lookouts.ts';
import { APART_ROUNDS, SHORT_ROUNDS } from './rhythm.ts';

/** What an episode that has ended turned out to be. */
export interface Recollection {
  conclusion: Conclusion;
  episode: Span;
  /** When the same paths failed before, without any finding. */
  earlier: Span[];
  /** How many of its paths failed often enough in this episode to be confirmed by that alone. */
  confirmedPaths: number;
}

/** An episode that has ended. */
export interface Review {
  episode: Span;
  /** The ids of the paths that failed longest in it. */
  paths: Set<string>;
  found?: Recollection;
}

export interface Hindsight {
  /** `standing` are the present conclusions whose findings are open. Their failures need no second look, nor do the `expected`. */
  review(
    snapshot: Snapshot,
    topology: Topology,
    justEnded: Spell[],
    standing: Conclusion[],
    expected: Failure[],
  ): Steps<Review | undefined>;
  lookouts(snapshot: Snapshot, topology: Topology): Probe[];
  /** Whether paths keep failing in episodes that no cause has accounted for yet. */
  suspectsMore(): boolean;
}

// The paths of one fault recover within this many rounds of each other.
const GATHER_ROUNDS = 0.3;
const PATHS_READ = 16;
const FEW_PATHS = 200;
const CLAIMS_MARKED = 1000;
const EXPECTED_ROUNDS = 6;
const SUSPICION_ROUNDS = 6;
const REVIEWS_KEPT = 8;

const coversMost = ({ claims }: Conclusion, paths: Set<string>): boolean =>
  claims.filter(({ probe }) => paths.has(probe.id)).length * 2 > paths.size;

export function createHindsight(log: SpellLog): Hindsight {
  const lookouts = createLookouts();
  /** The finding that last stood on a path, and when. */
  const owners = new WeakMap<Series, { id: string; at: number }>();
  const expectedAt = new WeakMap<Series, number>();
  let ended: Spell[] = [];
  let reviews: Review[] = [];
  let dueAt = Infinity;
  let reviewedTo = 0;
  let suspectUntil = 0;
  let isSuspected = false;
  let replicas = { addresses: '', changedAt: 0, hadOthers: false };

  const ownerOf = ({ series, from }: Spell): string | undefined => {
    const owner = owners.get(series);
    return owner && owner.at >= from ? owner.id : undefined;
  };

  /** What was left over from the last episode is no new one. */
  function isWorthALook({ series, failures, from }: Spell, { index, settings }: Snapshot): boolean {
    if (
      series.everyMs === undefined ||
      from <= reviewedTo ||
      (expectedAt.get(series) ?? -Infinity) >= from - EXPECTED_ROUNDS * settings.roundMs
    )
      return false;
    // A probe that runs seldom meets a short episode only once. Among very many paths, some always lose a packet.
    return failures > 1 || index.troubled.size < FEW_PATHS;
  }

  /** Queries through a Service pass now and then in the midst of a fault. That does not end it. */
  function goesOn({ index, settings }: Snapshot, { from, to }: Span, recovered: number): boolean {
    const began = (at: number): boolean => at <= to && at >= from - SHORT_ROUNDS * settings.roundMs;
    const failing = [...index.troubled].filter((series) => {
      const spell = series.everyMs === undefined ? undefined : log.of(series).at(-1);
      return spell && !spell.hasEnded && spell.failures > 1 && began(spell.from);
    });
    return failing.length >= recovered;
  }

  function recollect(conclusion: Conclusion, episode: Span, snapshot: Snapshot): Recollection | undefined {
    const { series, settings } = snapshot;
    const paths = read
      .longestFirst(conclusion.claims)
      .slice(0, PATHS_READ)
      .flatMap(({ probe }) => series.get(probe.id) ?? []);
    const spells = paths.flatMap(log.of);
    const latest = spells.filter((span) => overlaps(span, episode));
    const isMostly = (fits: (spell: Spell) => boolean): boolean => latest.filter(fits).length * 2 > latest.length;
    // An agent that was cut off reports its recovery late.
    const isOver = ({ hasEnded, to }: Spell): boolean => hasEnded || to <= episode.to + settings.timeoutMs / 2;
    if (!isMostly((spell) => isOver(spell) && (ownerOf(spell) ?? conclusion.id) === conclusion.id)) return undefined;
    const claimed = conclusion.claims.slice(0, CLAIMS_MARKED).flatMap(({ probe }) => series.get(probe.id) ?? []);
    const loss = partialLoss(claimed, episode, snapshot);
    if (loss === 'goes on') return undefined;
    const isPartial = loss === 'ended';
    const isSolid = ({ failures }: Spell): boolean => failures >= FAILURES_TO_CONFIRM;
    const confirmedPaths = isPartial ? 1 : latest.filter(isSolid).length;
    // An episode of a second or two meets one path by chance. The others' success then says nothing of where it was.
    if (confirmedPaths === 0 && (latest.length < 2 || !latest.some(({ failures }) => failures > 1))) return undefined;
    const apartMs = APART_ROUNDS * settings.roundMs;
    const unowned = joinSpans(
      spells.filter((spell) => !ownerOf(spell)),
      apartMs,
    );
    // These paths may once have failed as part of a wider fault, which was no episode of this one.
    const wasAnother = (span: Span): boolean =>
      reviews.some((each) => overlaps(each.episode, span, apartMs) && !coversMost(conclusion, each.paths));
    const wasInRollout = (span: Span): boolean =>
      replicas.hadOthers &&
      overlaps(span, { from: replicas.changedAt, to: replicas.changedAt }, SHORT_ROUNDS * settings.roundMs);
    const earlier = unowned
      .filter((span) => span.failures >= FAILURES_TO_CONFIRM && span.to <= episode.from - apartMs)
      .filter((span) => !wasAnother(span) && !wasInRollout(span));
    // A lossy path passes now and then within an episode, which so outlasts each of its spells.
    const whole = isPartial ? unowned.find((span) => overlaps(span, episode)) : undefined;
    return { conclusion, episode: whole ?? episode, earlier, confirmedPaths };
  }

  function* lookBack(snapshot: Snapshot, topology: Topology, spells: Spell[]): Steps<Review | undefined> {
    const { now, settings } = snapshot;
    const longest = spells.toSorted((a, b) => b.failures - a.failures);
    const paths = longest.map(({ series }) => series.probe);
    if (longest[0]?.failures === 1 && spells.length < FAILURES_TO_CONFIRM) {
      const relapsed = spells.flatMap(({ series }) => (log.of(series).length > 1 ? series.probe : []));
      lookouts.add(relapsed, snapshot);
      return undefined;
    }
    const typical = longest.slice(0, PATHS_READ).filter(({ failures }) => failures * 2 > (longest[0]?.failures ?? 0));
    // The medians lie within the episode, though a cache or a lost packet may stretch one path's spell beyond it.
    const to = -(median(typical.map((each) => -each.to)) ?? 0);
    const episode = { from: Math.min(to, median(typical.map((each) => each.from)) ?? 0), to };
    if (goesOn(snapshot, episode, spells.length)) return undefined;
    reviewedTo = to;
    // A long episode is diagnosed while it lasts, and needs no lookouts.
    const isShort = to - episode.from < SHORT_ROUNDS * settings.roundMs;
    const ids = new Set(typical.map(({ series }) => series.probe.id));
    // The samples can be rewound, but not the inventory. Lost queries would be held against replicas that came later.
    if (replicas.changedAt > episode.from - settings.roundMs) {
      if (isShort) lookouts.post(paths, [], snapshot);
      return { episode, paths: ids };
    }
    const { conclusions, wanted, askedFor, undecided } = yield* diagnoseInSteps(
      yield* rewind(snapshot, episode, log),
      topology,
    );
    // Among many paths, a few lose a packet together by chance. That must not load the upstream for minutes.
    const sparesUpstream = longest[0]?.failures === 1 && paths.filter(leavesCluster).length < 2;
    const toWatch = (probes: Probe[]): Probe[] => probes.filter((probe) => !(sparesUpstream && leavesCluster(probe)));
    if (isShort) lookouts.post(toWatch(paths), toWatch(wanted.slice(0, askedFor)), snapshot);
    const isConfirmed = (spell: Spell): boolean => spell.failures >= FAILURES_TO_CONFIRM && !ownerOf(spell);
    const open = new Set(undecided.map(({ probe }) => probe.id));
    const relapsing = typical.flatMap(({ series }) =>
      open.has(series.probe.id) && log.of(series).filter(isConfirmed).length > 1 ? series : [],
    );
    // Steady loss has runs of failures too, and the present diagnosis judges it.
    if (relapsing.length > 0 && partialLoss(relapsing, episode, snapshot) !== 'goes on')
      suspectUntil = now + SUSPICION_ROUNDS * settings.roundMs;
    // What begins and ends together is one fault. Any other verdict stands on the few samples at its edges.
    const found = conclusions.find((conclusion) => coversMost(conclusion, ids));
    return { episode, paths: ids, found: found && recollect(found, episode, snapshot) };
  }

  return {
    lookouts: lookouts.due,
    suspectsMore: () => isSuspected,
    *review(snapshot, topology, justEnded, standing, expected) {
      const { now, settings, series } = snapshot;
      isSuspected = now < suspectUntil;
      const addresses = topology.dns.replicas.map(({ address }) => address).join();
      if (addresses !== replicas.addresses) replicas = { addresses, changedAt: now, hadOthers: replicas.changedAt > 0 };
      for (const { id, claims } of standing)
        for (const { probe } of claims.slice(0, CLAIMS_MARKED)) {
          const path = series.get(probe.id);
          if (path) owners.set(path, { id, at: now });
        }
      for (const { probe } of expected.slice(0, CLAIMS_MARKED)) {
        const path = series.get(probe.id);
        if (path) expectedAt.set(path, now);
      }
      ended = ended.concat(justEnded.filter((spell) => isWorthALook(spell, snapshot)));
      if (ended.length > 0) dueAt = Math.min(dueAt, now + GATHER_ROUNDS * settings.roundMs);
      if (now < dueAt) return undefined;
      const spells = ended.filter((spell) => owners.get(spell.series)?.at !== now);
      [ended, dueAt] = [[], Infinity];
      const review = spells.length > 0 ? yield* lookBack(snapshot, topology, spells) : undefined;
      if (review) reviews = [...reviews.slice(1 - REVIEWS_KEPT), { episode: review.episode, paths: review.paths }];
      return review;
    },
  };
}
