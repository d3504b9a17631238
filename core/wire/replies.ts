// Thousands of agents get the same replies. Each is kept for as long as it is repeated, so equal ones are shared.
import type { Outcome } from '../probes/outcome.ts';

/** What an unchanged run repeats. It is never changed in place. */
export type Reply = Pick<Outcome, 'answer' | 'host' | 'more' | 'detail'>;

// Each agent of the largest cluster has its own reply to echoes. Past this many, sharing starts afresh.
const MAX_REPLIES = 20_000;
const MAX_REPLY_CHARACTERS = 600;

const replies = new Map<string, Reply>();

/** `isCommon` says whether others are likely to get it too. */
export function replyOf({ answer, host, more, detail }: Outcome, isCommon: boolean): Reply {
  const reply = { answer, host, more, detail };
  const key = isCommon && !host ? JSON.stringify(reply) : undefined;
  if (key === undefined || key.length > MAX_REPLY_CHARACTERS) return reply;
  const known = replies.get(key);
  if (known) return known;
  if (replies.size >= MAX_REPLIES) replies.clear();
  replies.set(key, reply);
  return reply;
}
