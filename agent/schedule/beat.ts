import { jitter } from '../basics/jitter.ts';

/** Small enough that two gaps stay within the 2.2 rounds after which the aggregator counts an agent as silent. */
const DRIFT = 0.08;
const CHANCE_TO_TURN = 1 / 8;

/**
 * Gives the gaps between beats, as shares of the period. Their mean is 1. They run short for a while and then long,
 * so the phase wanders over a whole period in about a dozen beats, and cannot keep missing a fault that has a period too.
 */
export function createGaps(): () => number {
  let drift = Math.random() < 0.5 ? DRIFT : -DRIFT;
  return () => {
    if (Math.random() < CHANCE_TO_TURN) drift = -drift;
    return 1 + drift;
  };
}

export interface Beat {
  /** A new period starts at a random phase, so that agents which connected together do not probe together. */
  setPeriod(periodMs: number): void;
  stop(): void;
}

/** The one timer on which a steady agent wakes. */
export function startBeat(firstPeriodMs: number, onBeat: (periodMs: number, lateMs: number) => void): Beat {
  const nextGap = createGaps();
  let periodMs = 0;
  let timer: NodeJS.Timeout | undefined;

  function beatIn(waitMs: number): void {
    const dueMs = performance.now() + waitMs;
    timer = setTimeout(() => {
      beatIn(periodMs * nextGap());
      onBeat(periodMs, performance.now() - dueMs);
    }, Math.round(waitMs));
  }

  function setPeriod(newPeriodMs: number): void {
    if (newPeriodMs === periodMs) return;
    periodMs = newPeriodMs;
    clearTimeout(timer);
    beatIn(jitter(periodMs, 0, 1));
  }

  setPeriod(firstPeriodMs);
  return { setPeriod, stop: () => clearTimeout(timer) };
}
