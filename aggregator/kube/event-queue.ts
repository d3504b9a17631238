// Keeps Events until the API server is back, since a fault during its absence is worth telling of too.

import { statusCode } from '../../core/api/api-error.ts';
import type { ClusterEvent } from '../contracts/cluster.ts';
import { pause, retryDelayMs } from './retry.ts';

const MAX_WAITING = 200;
/** An API server that is starting denies everything for a moment. */
const DENIALS_AFTER_ABSENCE = 5;

export interface EventQueueOptions {
  send(event: ClusterEvent, at: Date): Promise<void>;
  onLost(error: unknown): void;
  signal: AbortSignal;
}

function mayPass(error: unknown): boolean {
  const code = statusCode(error);
  return code === undefined || code === 401 || code === 429 || code >= 500;
}

/** Sends in order. The promise resolves once the Event is sent or given up, and never rejects. */
export function createEventQueue({ send, onLost, signal }: EventQueueOptions): (event: ClusterEvent) => Promise<void> {
  let last = Promise.resolve();
  let waiting = 0;

  async function deliver(event: ClusterEvent, at: Date): Promise<void> {
    let denialsLeft = 0;
    for (let failures = 1; !signal.aborted; failures += 1) {
      try {
        return await send(event, at);
      } catch (error) {
        if (mayPass(error)) denialsLeft = DENIALS_AFTER_ABSENCE;
        else if (denialsLeft-- === 0) return onLost(error);
        await pause(retryDelayMs(error, Math.min(failures, 4)), signal);
      }
    }
  }

  return async (event) => {
    if (waiting >= MAX_WAITING) return onLost(new Error(`${MAX_WAITING} Events are waiting already`));
    const at = new Date();
    waiting += 1;
    last = last.then(() => deliver(event, at));
    await last;
    waiting -= 1;
  };
}
