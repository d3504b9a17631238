import { fitsInQuery, isHostName, type Target } from './names.ts';
import type { ResolverConfig } from './resolv-conf.ts';
import type { Ending, Exchange, Outcome, QueryType, Walk } from './walk.ts';
import { failed, foundIn, isSpent, QUERY_TYPES, send } from './walk.ts';

/** All of these read as "no such host", and none moves on to another server. */
const NO_SUCH_HOST: readonly Outcome[] = ['nxdomain', 'nodata', 'cname-only'];

export function walkGo(walk: Walk, config: ResolverConfig, target: Target): Ending {
  if (!isHostName(target.bare)) return failed('not-found');
  let nextServer = 0;
  let error: Exchange | undefined;
  for (const name of candidatesOf(config, target)) {
    const exchanges: Exchange[] = [];
    const startMs = walk.nowMs;
    for (const type of QUERY_TYPES) {
      const firstServer = config.rotate ? nextServer++ : 0;
      const last = tryServers(walk, config, { name, type }, firstServer, config.singleRequest ? walk.nowMs : startMs);
      if (!last) return foundIn(exchanges) ?? failed('try-again');
      exchanges.push(last);
      walk.nowMs = Math.max(walk.nowMs, last.endMs);
    }
    const found = foundIn(exchanges);
    if (found) return found;
    // The first error stands, except that each error for a relative name as given replaces it.
    exchanges.sort((a, b) => a.endMs - b.endMs);
    error = name === target.bare && !target.absolute ? exchanges.at(-1) : (error ?? exchanges[0]);
  }
  return failed(!error || NO_SUCH_HOST.includes(error.outcome) ? 'not-found' : 'try-again');
}

function candidatesOf(config: ResolverConfig, { bare, absolute, dots }: Target): string[] {
  const searched = absolute ? [] : config.search.map((suffix) => `${bare}.${suffix}`);
  const candidates = dots >= config.ndots ? [bare, ...searched] : [...searched, bare];
  return candidates.filter((name) => fitsInQuery(name) && !name.endsWith('.onion'));
}

/** Goes round the servers with one question, and returns the last exchange, or nothing once the walk is spent. */
function tryServers(
  walk: Walk,
  { nameservers, attempts, timeoutMs }: ResolverConfig,
  question: { name: string; type: QueryType },
  firstServer: number,
  startMs: number,
): Exchange | undefined {
  const offset = firstServer % nameservers.length;
  const servers = [...nameservers.slice(offset), ...nameservers.slice(0, offset)];
  let last: Exchange | undefined;
  for (let attempt = 0; attempt < attempts; attempt++) {
    for (const server of servers) {
      if (isSpent(walk)) return undefined;
      last = send(walk, { ...question, server }, last?.endMs ?? startMs, timeoutMs);
      if (last.outcome === 'addresses' || NO_SUCH_HOST.includes(last.outcome)) return last;
    }
  }
  return last;
}
