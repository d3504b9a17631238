/** Coarse, to wake up seldom. A stall of twice this is always seen. */
const SAMPLE_MS = 250;

export interface LoopDelay {
  /** The longest delay seen since the last call. */
  takeMs(): number;
  stop(): void;
}

export function watchLoopDelay(): LoopDelay {
  let dueMs = performance.now() + SAMPLE_MS;
  let worstMs = 0;
  const timer = setInterval(() => {
    const nowMs = performance.now();
    worstMs = Math.max(worstMs, nowMs - dueMs);
    dueMs = nowMs + SAMPLE_MS;
  }, SAMPLE_MS);
  return {
    takeMs() {
      // Straight after a stall, the sample that would show it may not have run yet.
      const delayMs = Math.round(Math.max(worstMs, performance.now() - dueMs));
      worstMs = 0;
      return delayMs;
    },
    stop: () => clearInterval(timer),
  };
}
