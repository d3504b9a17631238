import { pingGapMs, type Timings } from '../basics/timings.ts';

/** Of the wait for an answer. However much fails, pings are at least this far apart. */
const LEAST_GAP_SHARE = 0.4;

export interface Pinger {
  /** Does nothing while a ping is unanswered, or just after one was sent. */
  ping(): void;
  stop(): void;
}

/** Pings when it is asked to, and by itself when nobody has asked for a while. */
export function createPinger(timings: Timings, send: (onAnswer: () => void) => void, onDead: () => void): Pinger {
  let state: 'idle' | 'waiting' | 'stopped' = 'idle';
  let sentAtMs = Number.NEGATIVE_INFINITY;
  let timer = setTimeout(pingNow, pingGapMs(timings));

  function pingNow(): void {
    state = 'waiting';
    sentAtMs = performance.now();
    clearTimeout(timer);
    // After a stall, the answer may have arrived unread. Immediates run after the poll for I/O.
    const wait = setTimeout(() => setImmediate(() => timer === wait && giveUp()), timings.keepaliveTimeoutMs);
    timer = wait;
    send(onAnswer);
  }

  function onAnswer(): void {
    if (state !== 'waiting') return;
    state = 'idle';
    clearTimeout(timer);
    timer = setTimeout(pingNow, Math.max(1, Math.ceil(sentAtMs + pingGapMs(timings) - performance.now())));
  }

  function giveUp(): void {
    if (state !== 'waiting') return;
    state = 'stopped';
    onDead();
  }

  return {
    ping() {
      if (state === 'idle' && performance.now() - sentAtMs >= timings.keepaliveTimeoutMs * LEAST_GAP_SHARE) pingNow();
    },
    stop() {
      state = 'stopped';
      clearTimeout(timer);
    },
  };
}
