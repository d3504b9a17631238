// Has an agent send the queries, and puts its outcomes in the terms of the resolver models.
import { distinct } from '../basics/collections.ts';
import { plain } from '../basics/text.ts';
import type { Origin } from '../cluster/origin.ts';
import { dnsProbe } from '../kinds/dns.ts';
import type { World } from '../loop/world.ts';
import { type DnsAnswer, RCODE, recordsOf } from '../probes/answer.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { DnsProbe } from '../probes/probe.ts';
import { refusalOf } from '../probes/server-guard.ts';
import type { Query, Outcome as Reply } from '../resolvers/lookup.ts';
import { fitsInQuery, parseTarget } from '../resolvers/names.ts';
import type { ResolverConfig } from '../resolvers/resolv-conf.ts';
import { QUERY_TYPES } from '../resolvers/walk.ts';
import type { Attempt, MeasuredQuery } from './explanation.ts';

const DNS_PORT = 53;
/** Under what an agent runs at once, so that no query spends its time in a queue. The longest walk takes two. */
const QUERIES_AT_ONCE = 100;
const ERRORS: Partial<Record<number, Reply>> = {
  1: 'formerr',
  [RCODE.servfail]: 'servfail',
  [RCODE.nxdomain]: 'nxdomain',
  4: 'notimp',
  [RCODE.refused]: 'refused',
};

export interface Asker extends Origin {
  run: World['run'];
  /** Of both agents on that node. */
  ownNameservers: string[];
}

/** All that any resolver could send, in glibc's order. The kubelet's limits make that 33 names and 198 queries at most. */
export function possibleQueries(name: string, { search, ndots, nameservers }: ResolverConfig): Query[] {
  const { bare, absolute, dots } = parseTarget(name);
  const searched = absolute ? [] : search.map((suffix) => (suffix === '.' ? bare : `${bare}.${suffix}`));
  const names = distinct(dots >= ndots ? [bare, ...searched] : [...searched, bare]).filter(fitsInQuery);
  return names.flatMap((each) =>
    distinct(nameservers).flatMap((server) => QUERY_TYPES.map((type) => ({ name: each, type, server }))),
  );
}

/** Every name is asked as one that may leave the cluster, since those are waited for longest. */
export function probeOf(asker: Asker, { name, type, server }: Query): DnsProbe {
  const via = { role: 'nameserver', address: server, port: DNS_PORT } as const;
  return dnsProbe(asker, via, { purpose: 'extra', name, type });
}

function replyOf(answer: DnsAnswer, addresses: string[]): Reply {
  if (answer.rcode !== RCODE.noError) return ERRORS[answer.rcode] ?? 'formerr';
  if (addresses.length > 0) return 'addresses';
  if (answer.answers.length > 0) return 'cname-only';
  return answer.authoritative || answer.recursionAvailable || answer.additionals.length > 0 ? 'nodata' : 'lame';
}

export function attemptOf({ ending, answer, rttMs: ms, detail }: Outcome, type: Query['type']): Attempt {
  if (ending !== 'answered' || !answer) {
    // A resolver waits on through a reply that it cannot read.
    const outcome = ending === 'refused' || ending === 'unreachable' ? 'port-unreachable' : 'timeout';
    return { outcome, ms, addresses: [], detail: detail && plain(detail) };
  }
  const addresses = recordsOf(answer, type).map((address) => plain(address));
  const cname = recordsOf(answer, 'CNAME').at(-1);
  return { outcome: replyOf(answer, addresses), ms, addresses, cname: cname && plain(cname) };
}

/** Adds one attempt to each query, or the reason why it has none. */
export async function measure(asker: Asker, queries: MeasuredQuery[]): Promise<void> {
  async function ask(query: MeasuredQuery): Promise<void> {
    const refusal = refusalOf(query.server, asker.ownNameservers);
    const outcome = refusal ? undefined : await asker.run(probeOf(asker, query));
    if (outcome) query.attempts.push(attemptOf(outcome, query.type));
    query.notMeasured = query.attempts.length > 0 ? undefined : (refusal ?? 'the agent gave no result');
  }
  for (let start = 0; start < queries.length; start += QUERIES_AT_ONCE)
    await Promise.all(queries.slice(start, start + QUERIES_AT_ONCE).map(ask));
}

/** The addresses that an invented name gets under a search domain, from a server that has answered already. */
export async function measureWildcard(asker: Asker, answered: Query, suffix: string): Promise<string[]> {
  const outcome = await asker.run({ ...probeOf(asker, { ...answered, name: suffix }), purpose: 'suffix' });
  return recordsOf(outcome?.answer, answered.type);
}
