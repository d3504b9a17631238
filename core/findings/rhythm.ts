// How often an intermittent fault comes, and how long a silence shows that it has stopped.
import { greatest, least, median } from '../basics/collections.ts';
import { duration } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import { RUN_GAP_ROUNDS, type Span } from '../readings/episodes/spans.ts';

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
const QUIET_ROUNDS = { ordinary: 2, least: 6, unlessFirm: 8 };
const CLOCKWORK = { steps: 3, withinRounds: 0.6 };
const GAPS_TO_WAIT = 1.5;

export interface Episodes {
  /** The latest ones, oldest first. */
  spans: Span[];
  /** How many older ones have left `spans`. */
  dropped: number;
  firstAt: number;
  /** One of them was over before any finding could open, so nobody can have mended it. */
  endsByItself: boolean;
}

/**
 * Someone who breaks and mends a thing several times must still see its finding clear within a minute. Such a
 * person waits for it to clear, and does not keep time like a clock.
 */
function looksUnattended(steps: { span: Span; before: Span }[], roundMs: number): boolean {
  const cameWhileOpen = steps.some(
    ({ span, before }, index) => span.from - before.to < QUIET_ROUNDS[index === 0 ? 'ordinary' : 'least'] * roundMs,
  );
  const periods = steps.map(({ span, before }) => span.from - before.from);
  const isRegular = greatest(periods) - least(periods) <= CLOCKWORK.withinRounds * roundMs;
  return cameWhileOpen || (periods.length >= CLOCKWORK.steps && isRegular);
}

export function rhythmOf({ spans, dropped, firstAt, endsByItself }: Episodes, roundMs: number): Rhythm | undefined {
  const last = spans.at(-1);
  if (!last || spans.length < 2) return undefined;
  const steps = spans.slice(1).map((span, index) => ({ span, before: spans[index] ?? span }));
  const lastsMs = (median(spans.map(({ from, to }) => to - from)) ?? 0) + RUN_GAP_ROUNDS * roundMs;
  const everyMs = median(steps.map(({ span, before }) => span.from - before.from)) ?? 0;
  const gapMs = greatest(steps.map(({ span, before }) => span.from - before.to));
  const isFirm = endsByItself || looksUnattended(steps, roundMs);
  // The next episode is known only once it has been confirmed, or has ended and been looked back on.
  const dueMs = GAPS_TO_WAIT * gapMs + Math.min(lastsMs, SHORT_ROUNDS * roundMs) + 2 * roundMs;
  const quietMs = Math.max(
    QUIET_ROUNDS.least * roundMs,
    isFirm ? dueMs : Math.min(dueMs, QUIET_ROUNDS.unlessFirm * roundMs),
  );
  return { episodes: dropped + spans.length, lastsMs, everyMs, firstAt, overAt: last.to + quietMs, isFirm };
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
