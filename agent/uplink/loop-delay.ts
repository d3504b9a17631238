/** A healthy batch ends before the first sample. A stall is seen as at most this much shorter than it was. */
const SAMPLE_MS = 50;

export interface LoopDelay {
  /** Watches for delays until the work has ended. It must not reject. */
  during<Value>(work: () => Promise<Value>): Promise<Value>;
  /** Takes a delay that some other timer has met. */
  note(delayMs: number): void;
  /** The longest delay seen since the last call. */
  takeMs(): number;
  stop(): void;
}

/** Only a delay while a probe is under way can distort a result, so no timer runs at other times. */
export function createLoopDelay(): LoopDelay {
  let underWay = 0;
  let dueMs = 0;
  let worstMs = 0;
  let timer: NodeJS.Timeout | undefined;

  function sample(): void {
    const nowMs = performance.now();
    if (underWay > 0) worstMs = Math.max(worstMs, nowMs - dueMs);
    dueMs = nowMs + SAMPLE_MS;
  }

  function end<Value>(value: Value): Value {
    // Straight after a stall, the sample that would show it may not have run yet.
    worstMs = Math.max(worstMs, performance.now() - dueMs);
    if (--underWay === 0) clearInterval(timer);
    return value;
  }

  return {
    during(work) {
      if (underWay === 0) {
        sample();
        timer = setInterval(sample, SAMPLE_MS);
      }
      underWay++;
      return work().then(end);
    },
    note(delayMs) {
      worstMs = Math.max(worstMs, delayMs);
    },
    takeMs() {
      const delayMs = Math.round(Math.max(worstMs, underWay > 0 ? performance.now() - dueMs : 0));
      worstMs = 0;
      return delayMs;
    },
    stop: () => clearInterval(timer),
  };
}
