import { Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { Dialer, Endpoint } from '../../basics/dialer.ts';
import { startDeadline } from '../deadline.ts';
import { type Failure, localError } from '../outcome.ts';
import type { RateLimit } from './rate-limit.ts';
import type { ZoneCache } from './zone-cache.ts';

/** What the steps of one host probe share. */
export interface HostContext {
  host: string;
  /** The pod's resolver. */
  cache: Endpoint;
  dialer: Dialer;
  stepTimeoutMs: number;
  zones: ZoneCache;
  rateLimit: RateLimit;
  /** Settles when the whole probe is over. */
  expiry: Promise<Failure>;
  /** Set from then on, so that nothing more is sent. */
  ended?: Failure;
  /** Set once a step has timed out while the agent was stalled. */
  stall?: Failure;
}

/** Gives the work a deadline. Its expiry also settles when the work is done, which closes what it left open. */
export async function step<Value>(
  context: HostContext,
  work: (expiry: Promise<Failure>) => Promise<Value>,
  timeoutMs: number = context.stepTimeoutMs,
): Promise<Value> {
  const done = new AbortController();
  const deadline = startDeadline(timeoutMs, done.signal);
  const expiry = Promise.race([deadline.expiry, context.expiry]).then((failure) => {
    if (failure.reason === Reason.STALLED) context.stall = failure;
    return failure;
  });
  try {
    return await work(expiry);
  } finally {
    done.abort();
    deadline.clear();
  }
}

/** Waits for the time, or less if `until` settles. True if the time passed. */
export function pause(waitMs: number, until: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, waitMs, true);
    until.then(() => {
      clearTimeout(timer);
      resolve(false);
    });
  });
}

/** A step that the probe's own timeout cuts short has not had its time, so it says nothing about the network. */
export const OUT_OF_TIME: Failure = localError('the probe as a whole ran out of time');
