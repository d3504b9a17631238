import { jitter } from '../basics/jitter.ts';
import type { Timings } from '../basics/timings.ts';

/** So that a mistaken plan cannot keep an agent away for long. */
export const MAX_SPREAD_MS = 60_000;

/** How long to pause before the next attempt to connect. It outlives streams. */
export interface Backoff {
  /** Takes the time over which the aggregator wants its fleet to come back. */
  spreadOver(withinMs: number): void;
  /** Never spread: another route may work at once. */
  afterStream(lastedMs: number): number;
  afterNoRoute(): number;
}

export function createBackoff({ backoffMinMs, backoffMaxMs }: Pick<Timings, 'backoffMinMs' | 'backoffMaxMs'>): Backoff {
  let stepMs = backoffMinMs;
  let spreadMs = 0;

  function step(): number {
    const pauseMs = jitter(stepMs, 0.5, 1);
    stepMs = Math.min(2 * stepMs, backoffMaxMs);
    return pauseMs;
  }

  return {
    spreadOver(withinMs) {
      spreadMs = Math.min(withinMs, MAX_SPREAD_MS);
    },
    afterStream(lastedMs) {
      // A stream that is refused as soon as it opens must not reset the backoff.
      if (lastedMs > backoffMaxMs) stepMs = backoffMinMs;
      return step();
    },
    afterNoRoute() {
      const usualMs = step();
      return spreadMs > backoffMaxMs ? Math.max(usualMs, jitter(spreadMs, 0, 1)) : usualMs;
    },
  };
}
