import { fitsInQuery, type Target } from './names.ts';
import type { ResolverConfig } from './resolv-conf.ts';
import type { Ending, Exchange, Outcome, QueryType, Walk } from './walk.ts';
import { failed, foundIn, isSpent, QUERY_TYPES, send } from './walk.ts';

/** NOERROR and NXDOMAIN. musl waits on through any other reply. */
const ACCEPTED: readonly Outcome[] = ['addresses', 'nxdomain', 'nodata', 'cname-only', 'lame'];
/** Immediate resends after SERVFAIL in one round, shared by both types and all servers. */
const SERVFAIL_RESENDS = 4;

export function walkMusl(walk: Walk, config: ResolverConfig, target: Target): Ending {
  const suffixes = target.absolute || target.dots >= config.ndots ? [] : config.search;
  const candidates = [...suffixes.map((suffix) => `${target.bare}.${suffix}`), target.bare];
  for (const name of candidates.filter(fitsInQuery)) {
    if (isSpent(walk)) return failed('try-again');
    const answers = askAllServers(walk, config, name);
    // A is looked at first, and the first half that is missing or NXDOMAIN speaks for both.
    const spoiler = QUERY_TYPES.find((type) => !answers.has(type) || answers.get(type)?.outcome === 'nxdomain');
    if (!spoiler) return foundIn(QUERY_TYPES.flatMap((type) => answers.get(type) ?? [])) ?? failed('not-found');
    if (!answers.has(spoiler)) return failed('try-again');
  }
  return failed('not-found');
}

/** The first acceptable reply of each type from any server, within one timeout for the whole candidate. */
function askAllServers(walk: Walk, config: ResolverConfig, name: string): Map<QueryType, Exchange> {
  const deadlineMs = walk.nowMs + config.timeoutMs;
  const rounds = Math.max(config.attempts, 1);
  const answers = new Map<QueryType, Exchange>();
  // In order of arrival.
  const inFlight: Exchange[] = [];
  const ask = (type: QueryType, server: string, atMs: number): void => {
    if (atMs >= deadlineMs) return;
    inFlight.push(send(walk, { name, type, server }, atMs, deadlineMs - atMs));
    inFlight.sort((a, b) => a.endMs - b.endMs);
  };

  for (let round = 0; round < rounds; round++) {
    const startMs = walk.nowMs + Math.floor((config.timeoutMs * round) / rounds);
    const endMs = walk.nowMs + Math.floor((config.timeoutMs * (round + 1)) / rounds);
    for (const type of QUERY_TYPES.filter((each) => !answers.has(each))) {
      for (const server of config.nameservers) ask(type, server, startMs);
    }
    let resends = SERVFAIL_RESENDS;
    for (let reply = inFlight[0]; reply && reply.endMs <= endMs; reply = inFlight[0]) {
      inFlight.shift();
      if (answers.has(reply.type)) continue;
      if (ACCEPTED.includes(reply.outcome)) answers.set(reply.type, reply);
      else if (reply.outcome === 'servfail' && resends-- > 0) ask(reply.type, reply.server, reply.endMs);
      if (answers.size === QUERY_TYPES.length) {
        walk.nowMs = reply.endMs;
        return answers;
      }
    }
  }
  walk.nowMs = deadlineMs;
  return answers;
}
