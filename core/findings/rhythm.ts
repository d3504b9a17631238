// How often an intermittent fault comes, and how long a silence shows that it has stopped.
import { greatest, median } from '../basics/collections.ts';
import { duration } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import type { Span } from '../readings/episodes/spans.ts';

export interface Rhythm {
  episodes: number;
  lastsMs: number;
  /** From the start of one episode to the start of the next. */
  everyMs: number;
  firstAt: number;
  /** The finding stays open until then, unless another episode comes. */
  overAt: number;
  /** It is more than an outage that came back, so a clean sweep does not show that it is mended. */
  isFirm: boolean;
}

/** Failures that lie closer together than this belong to one episode. */
export const APART_ROUNDS = 0.8;
/** An episode shorter than this may end before an ordinary finding has opened. */
export const SHORT_ROUNDS = 3;
// Someone who breaks and mends a thing a few times must still see the finding clear within a minute.
const LONG_EPISODES_TO_BE_FIRM = 4;
const QUIET_ROUNDS = { least: 6, unlessFirm: 8 };
const GAPS_TO_WAIT = 1.5;
// The first and the last failed run both lie about half of this inside the episode.
const RUN_GAP_ROUNDS = 0.2;

/** `spans` are the latest episodes, oldest first, of `episodes` in all. */
export function rhythmOf(spans: Span[], episodes: number, firstAt: number, roundMs: number): Rhythm | undefined {
  const last = spans.at(-1);
  if (!last || spans.length < 2) return undefined;
  const steps = spans.slice(1).map((span, index) => ({ span, before: spans[index] ?? span }));
  const lastsMs = (median(spans.map(({ from, to }) => to - from)) ?? 0) + RUN_GAP_ROUNDS * roundMs;
  const everyMs = median(steps.map(({ span, before }) => span.from - before.from)) ?? 0;
  const gapMs = greatest(steps.map(({ span, before }) => span.from - before.to));
  const isFirm = lastsMs < SHORT_ROUNDS * roundMs || episodes >= LONG_EPISODES_TO_BE_FIRM;
  // The next episode is known only once it has been confirmed, or has ended and been looked back on.
  const dueMs = GAPS_TO_WAIT * gapMs + Math.min(lastsMs, SHORT_ROUNDS * roundMs) + 2 * roundMs;
  const quietMs = Math.max(
    QUIET_ROUNDS.least * roundMs,
    isFirm ? dueMs : Math.min(dueMs, QUIET_ROUNDS.unlessFirm * roundMs),
  );
  return { episodes, lastsMs, everyMs, firstAt, overAt: last.to + quietMs, isFirm };
}

const roughly = (ms: number): string => duration(Math.max(1, Math.round(ms / 1000)) * 1000);

export function withRhythm<Told extends Statement>(told: Told, rhythm: Rhythm | undefined): Told & { rhythm?: Rhythm } {
  if (!rhythm) return told;
  const { episodes, lastsMs, everyMs } = rhythm;
  return {
    ...told,
    rhythm,
    summary: `${told.summary} The fault is intermittent: it lasts about ${roughly(lastsMs)}, and comes about every ${roughly(everyMs)}.`,
    evidence: [
      ...told.evidence,
      `${episodes} episodes so far; the lines above are from the latest, and a check between episodes passes`,
    ],
  };
}
