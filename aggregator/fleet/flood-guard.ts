// Refuses an agent that sends or connects too often, before its messages are even decoded.
import type { Logger } from 'pino';
import { createAllowances, RATES } from './allowance.ts';

const LOG_GAP_MS = 10_000;

const TOO_MANY_MESSAGES = `over the limit of ${RATES.messages.perSecond} messages a second`;
const TOO_MANY_BYTES = `over the limit of ${RATES.bytes.perSecond / 1024} KiB a second`;
const TOO_MANY_STREAMS = `over the limit of one new stream in ${1 / RATES.streams.perSecond} s`;

/** Each gives the reason for a refusal, if there is one. */
export interface FloodGuard {
  onStream(agent: string): string | undefined;
  onMessage(agent: string, bytes: number): string | undefined;
}

export function createFloodGuard(log: Logger, now: () => number): FloodGuard {
  const allowances = createAllowances(now);
  let loggedAt = Number.NEGATIVE_INFINITY;

  function refuse(agent: string, reason: string): string {
    if (now() - loggedAt >= LOG_GAP_MS) {
      loggedAt = now();
      log.warn({ agent, reason }, 'refused a flooding agent');
    }
    return reason;
  }

  return {
    onStream: (agent) => (allowances.take(agent, 'streams') ? undefined : refuse(agent, TOO_MANY_STREAMS)),
    onMessage(agent, bytes) {
      const isTooOften = !allowances.take(agent, 'messages');
      if (!isTooOften && allowances.take(agent, 'bytes', bytes)) return undefined;
      // It would come straight back, and each return costs a new plan.
      allowances.exhaust(agent, 'streams');
      return refuse(agent, isTooOften ? TOO_MANY_MESSAGES : TOO_MANY_BYTES);
    },
  };
}
