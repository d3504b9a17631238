import { type DnsAnswer, type Lookup, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { malformed, type Outcome } from '../outcome.ts';
import { DNS_PORT, judgeReply } from './ask-zone.ts';
import type { HostContext } from './context.ts';
import { ask, chainEnd, joinLookup, lookUp, NXDOMAIN, soaFields } from './lookup.ts';
import { isWithin, parentOf } from './names.ts';
import { type WalkEnd, walk } from './walk.ts';

export interface Authority {
  lookup: Lookup;
  end: WalkEnd;
  /** Its alias was resolved through the cache. */
  viaCache: boolean;
}

/** The target of the reply's CNAMEs, if the server does not speak for it. */
export function foreignAlias(dns: DnsAnswer, zone: string): string | undefined {
  const end = chainEnd(dns);
  if (end === dns.name) return undefined;
  // The server may hold a deeper zone than the one it was asked as, so the name alone does not tell.
  const answered = dns.answers.some(({ name, type }) => name === end && type !== 'CNAME');
  const denied = dns.authorities.some(({ name, type }) => type === 'SOA' && isWithin(end, name));
  return isWithin(end, zone) && (answered || denied) ? undefined : end;
}

async function askAgain(context: HostContext, { server, zone }: WalkEnd, name: string, type: string): Promise<Outcome> {
  const outcome = await ask(context, { address: server, port: DNS_PORT }, { name, type, noRecursion: true });
  const reply = judgeReply(outcome, server, zone);
  return reply.referral ? malformed(`${server} answers for A, and refers ${type} elsewhere`) : reply;
}

export async function askAuthority(context: HostContext, startZones: readonly string[]): Promise<Authority> {
  const { host } = context;
  // AAAA goes to the last server alone, which halves the load on those above it.
  const end = await walk(context, { name: host, type: 'A' }, startZones);
  const dns = end.reason === Reason.ANSWERED ? end.dns : undefined;
  const alias = dns && foreignAlias(dns, end.zone);
  if (alias !== undefined) {
    const target = await lookUp(context, alias);
    return { lookup: { ...target, server: end.server, name: host, alias: target.alias || alias }, end, viaCache: true };
  }
  const aaaa = dns && dns.rcode !== NXDOMAIN ? await askAgain(context, end, host, 'AAAA') : undefined;
  return { lookup: joinLookup(end.server, host, end, aaaa), end, viaCache: false };
}

/** Adds the SOA of the host's zone, which tells a cache's stale denial from another view of the zone. */
export async function withSoa(context: HostContext, { lookup, end }: Authority): Promise<Lookup> {
  // A question about an alias would be answered for its target, and an alias is never a zone's apex.
  for (const name of new Set([lookup.alias ? parentOf(context.host) : context.host, end.zone])) {
    const { reason, dns } = await askAgain(context, end, name, 'SOA');
    if (reason !== Reason.ANSWERED || !dns) break;
    const records = [...dns.answers, ...dns.authorities];
    const soa = records.find((record) => record.type === 'SOA' && isWithin(context.host, record.name));
    if (soa) return { ...lookup, ...soaFields(soa) };
  }
  return lookup;
}
