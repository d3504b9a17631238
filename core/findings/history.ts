// Remembers the episodes of each finding, also after it has cleared, to tell when a fault comes and goes.
import { greatest } from '../basics/collections.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { failedAt } from '../readings/base/healing.ts';
import { joinSpans, type Span } from '../readings/episodes/spans.ts';
import { hasShortHistory, MEMORY_ROUNDS } from '../readings/episodes/spells.ts';
import type { Conclusion } from './engine.ts';
import type { Recollection } from './hindsight.ts';
import { APART_ROUNDS, type Episodes, type Rhythm, rhythmOf } from './rhythm.ts';

export interface History {
  /** Notes a conclusion that has not held yet. It says whether that has now come so often as to be believed. */
  glimpse(conclusion: Conclusion, snapshot: Snapshot): boolean;
  /** Notes that the fault of an open finding is there now, and has been since `onset`. */
  see(conclusion: Conclusion, onset: number, snapshot: Snapshot): Rhythm | undefined;
  recall(recollection: Recollection, snapshot: Snapshot): Rhythm | undefined;
  /** Notes an episode on the finding's paths that gave no verdict of its own. */
  relapse(id: string, episode: Span, snapshot: Snapshot): Rhythm | undefined;
  /** Notes that the finding's paths work again. */
  end(id: string): void;
}

interface Entry extends Episodes {
  nodes: string[];
  hasEnded: boolean;
  hasOpened: boolean;
  /** How many episodes were found to be this fault in looking back. */
  verdicts: number;
}

const ENTRIES_KEPT = 1000;
const SPANS_KEPT = 8;
const GLIMPSES_TO_OPEN = 3;
const PATHS_FOR_ONE_VERDICT = 3;
const RARE_ROUNDS = 7;
// An episode that lasts this long, and twice as long as any before, is a fault that has come to stay.
const LASTING_ROUNDS = 12;

export function createHistory(
  restored: { id: string; nodes?: string[]; confirmedAt: number; rhythm?: Rhythm }[],
): History {
  const entries = new Map<string, Entry>();

  // The pattern of a finding that an earlier aggregator stored goes on from its latest two episodes.
  for (const { id, nodes = [], confirmedAt, rhythm } of restored) {
    if (!rhythm) continue;
    const { episodes, everyMs, lastsMs, firstAt, isFirm: endsByItself } = rhythm;
    const spans = [confirmedAt - everyMs, confirmedAt].map((to) => ({ from: to - lastsMs, to }));
    entries.set(id, {
      nodes,
      spans,
      dropped: episodes - 2,
      firstAt,
      endsByItself,
      hasEnded: true,
      hasOpened: true,
      verdicts: 0,
    });
  }

  /** The same code at other nodes is another fault. */
  function entryOf({ id, nodes = [] }: Conclusion, { now, settings }: Snapshot): Entry {
    const known = entries.get(id);
    const blamed = new Set(nodes);
    const isRecent = now - (known?.spans.at(-1)?.to ?? 0) < MEMORY_ROUNDS * settings.roundMs;
    const shared = known?.nodes.filter((node) => blamed.has(node)).length ?? 0;
    const isSamePlace = shared * 2 > Math.max(nodes.length, known?.nodes.length ?? 0) || nodes.length === 0;
    const entry =
      known && isRecent && (isSamePlace || !known.hasEnded)
        ? Object.assign(known, { nodes })
        : {
            nodes,
            spans: [],
            dropped: 0,
            firstAt: Infinity,
            endsByItself: false,
            hasEnded: true,
            hasOpened: false,
            verdicts: 0,
          };
    entries.delete(id);
    entries.set(id, entry);
    for (const oldest of entries.keys()) {
      if (entries.size <= ENTRIES_KEPT) break;
      entries.delete(oldest);
    }
    return entry;
  }

  function add(entry: Entry, spans: Span[], { settings: { roundMs } }: Snapshot): Rhythm | undefined {
    const keptFrom = entry.dropped > 0 ? (entry.spans[0]?.from ?? 0) : 0;
    const all = joinSpans([...entry.spans, ...spans.filter(({ to }) => to >= keptFrom)], APART_ROUNDS * roundMs);
    const lengths = all.map(({ from, to }) => to - from);
    const hasStayed = (lengths.pop() ?? 0) > Math.max(LASTING_ROUNDS * roundMs, 2 * greatest(lengths));
    entry.spans = all.slice(hasStayed ? -1 : -SPANS_KEPT);
    entry.dropped = hasStayed ? 0 : entry.dropped + all.length - entry.spans.length;
    entry.firstAt = Math.min(hasStayed ? Infinity : entry.firstAt, entry.spans[0]?.from ?? Infinity);
    entry.endsByItself &&= !hasStayed;
    return rhythmOf(entry, roundMs);
  }

  /** When another intermittent finding last had an episode where this one lies. What failed before was its doing. */
  function lastOtherEpisode(own: Entry): number {
    const blamed = new Set(own.nodes);
    const isThere = ({ nodes }: Entry): boolean => nodes.some((node) => blamed.size === 0 || blamed.has(node));
    const others = [...entries.values()].filter(
      (other) => other !== own && other.hasOpened && other.spans.length > 1 && isThere(other),
    );
    return greatest([0, ...others.map(({ spans }) => spans.at(-1)?.to ?? 0)]);
  }

  return {
    glimpse(conclusion, snapshot) {
      const { claims, cause, severity } = conclusion;
      // Failures that can be looked back on are judged that way, since a verdict at an episode's edge may be wrong.
      const hasNoOtherWay = cause.basis === 'inventory' || claims.every(hasShortHistory);
      if (!hasNoOtherWay || cause.basis === 'leftovers' || severity === 'info') return false;
      const entry = entryOf(conclusion, snapshot);
      const episodes = add(entry, [{ from: snapshot.now, to: snapshot.now }], snapshot)?.episodes ?? 0;
      entry.endsByItself ||= !entry.hasOpened && episodes >= GLIMPSES_TO_OPEN;
      return episodes >= GLIMPSES_TO_OPEN;
    },
    see(conclusion, onset, snapshot) {
      if (conclusion.severity === 'info') return undefined;
      const entry = entryOf(conclusion, snapshot);
      // What came and went before a first finding may only have been that finding's beginning.
      const isFirst = !entry.hasOpened && entry.verdicts === 0 && entry.spans.length < GLIMPSES_TO_OPEN;
      if (isFirst) Object.assign(entry, { spans: [], firstAt: Infinity });
      const { claims, cause } = conclusion;
      const last = entry.spans.at(-1);
      const isTimed = claims.length > 0 && cause.basis !== 'inventory';
      const to = isTimed ? greatest(claims.map(failedAt)) : snapshot.now;
      // While failures are confirmed anew, a verdict can be absent although its fault is not.
      const goesOn = last && !entry.hasEnded && cause.basis !== 'inventory';
      const from = goesOn ? last.from : Math.min(to, isTimed ? onset : to);
      Object.assign(entry, { hasEnded: false, hasOpened: true });
      return add(entry, [{ from, to }], snapshot);
    },
    recall({ conclusion, episode, earlier, confirmedPaths }, snapshot) {
      if (conclusion.severity === 'info') return undefined;
      const { roundMs } = snapshot.settings;
      const entry = entryOf(conclusion, snapshot);
      const isNew = (entry.spans.at(-1)?.to ?? 0) <= episode.from - APART_ROUNDS * roundMs;
      if (isNew) entry.verdicts++;
      entry.endsByItself ||= isNew;
      entry.hasEnded = true;
      const ownSince = lastOtherEpisode(entry);
      const rhythm = add(entry, [...earlier.filter(({ from }) => from > ownSince), episode], snapshot);
      // What no cause explains may be a cause that lacked its controls.
      const isVague = conclusion.cause.basis === 'leftovers';
      // Waiting for a second verdict could take too long, so one will do if it stands on several paths.
      const isOverdue = rhythm !== undefined && (rhythm.episodes > 2 || rhythm.everyMs > RARE_ROUNDS * roundMs);
      const isClear = confirmedPaths >= PATHS_FOR_ONE_VERDICT && isOverdue;
      const needed = isVague ? 3 : isClear ? 1 : confirmedPaths > 0 ? 2 : 3;
      entry.hasOpened ||= rhythm !== undefined && entry.verdicts >= needed;
      return entry.hasOpened ? rhythm : undefined;
    },
    relapse(id, episode, snapshot) {
      const entry = entries.get(id);
      return entry && add(entry, [episode], snapshot);
    },
    end(id) {
      const entry = entries.get(id);
      if (entry) entry.hasEnded = true;
    },
  };
}
