// Sends one message at a time, in order. All that happens meanwhile goes into the next one.
import type { Logger } from 'pino';
import { pause } from '../kube/retry.ts';
import type { Notice } from './message.ts';
import type { Webhook } from './webhook.ts';

export const MAX_WAITING = 1000;
/** With the delays below, that is about an hour. */
export const MAX_ATTEMPTS = 65;
const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 60_000;
// The findings of one outage open within moments of each other.
const GATHER_MS = 2000;
const BURST = 5;
const REFILL_MS = 60_000;

type Result = 'delivered' | 'dropped';

export interface DeliveryCounts {
  /** Counts openings and clearings, and not messages. */
  settled(result: Result, notices: number): void;
  attemptFailed(): void;
  waiting(notices: number): void;
}

export interface OutboxOptions {
  post: Webhook['post'];
  compose(notices: Notice[]): string;
  onSettled(notices: Notice[], result: Result): void;
  counts: DeliveryCounts;
  log: Logger;
  signal: AbortSignal;
  now(): number;
  wait?: typeof pause;
}

export function createOutbox(options: OutboxOptions): (notices: Notice[]) => void {
  const { post, compose, onSettled, counts, log, signal, now, wait = pause } = options;
  let waiting: Notice[] = [];
  let sending: Notice[] = [];
  let isRunning = false;
  // When the allowance of messages will be whole again.
  let refilledAt = 0;

  function settle(notices: Notice[], result: Result): void {
    onSettled(notices, result);
    counts.settled(result, notices.length);
  }

  async function deliver(body: string): Promise<boolean> {
    for (let attempt = 1; ; attempt++) {
      const setback = await post(body, signal);
      if (!setback || signal.aborted) return !setback;
      const { reason, isFinal, retryAfterMs = 0 } = setback;
      const givesUp = isFinal || attempt === MAX_ATTEMPTS;
      counts.attemptFailed();
      log.warn({ reason, attempt }, givesUp ? 'notification dropped' : 'notification failed, and will be tried again');
      if (givesUp) return false;
      await wait(Math.min(LONGEST_DELAY_MS, Math.max(retryAfterMs, FIRST_DELAY_MS * 2 ** (attempt - 1))), signal);
    }
  }

  async function run(): Promise<void> {
    isRunning = true;
    while (waiting.length > 0) {
      await wait(Math.max(GATHER_MS, refilledAt - (BURST - 1) * REFILL_MS - now()), signal);
      if (signal.aborted) return;
      refilledAt = Math.max(refilledAt, now()) + REFILL_MS;
      [sending, waiting] = [waiting, []];
      const isDelivered = await deliver(compose(sending));
      // What a stop cuts short is sent after the restart.
      if (signal.aborted && !isDelivered) return;
      settle(sending, isDelivered ? 'delivered' : 'dropped');
      sending = [];
      counts.waiting(waiting.length);
    }
    isRunning = false;
  }

  return (notices) => {
    const all = waiting.concat(notices);
    waiting = all.slice(-MAX_WAITING);
    settle(all.slice(0, -MAX_WAITING), 'dropped');
    counts.waiting(waiting.length + sending.length);
    if (!isRunning) void run();
  };
}
