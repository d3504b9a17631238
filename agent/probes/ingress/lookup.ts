import { create } from '@bufbuild/protobuf';
import {
  type DnsAnswer,
  DnsProbeSchema,
  type DnsRecord,
  type Lookup,
  LookupSchema,
  Reason,
  Transport,
} from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { Endpoint } from '../../basics/dialer.ts';
import { probeDns } from '../dns.ts';
import { clipDetail, type Failure, type Outcome } from '../outcome.ts';
import { type HostContext, step } from './context.ts';

export const NOERROR = 0;
export const NXDOMAIN = 3;
const MAX_ADDRESSES = 16;
const MAX_ALIASES = 16;

export interface Question {
  name: string;
  type: string;
  noRecursion?: boolean;
}

/** One query, within the step that `expiry` belongs to. */
export async function send(
  context: HostContext,
  target: Endpoint,
  question: Question,
  expiry: Promise<Failure>,
): Promise<Outcome> {
  const spec = create(DnsProbeSchema, { ...question, transport: Transport.UDP });
  return context.ended ?? probeDns(spec, { target, dialer: context.dialer, expiry });
}

/** One query as a step of its own. */
export function ask(context: HostContext, target: Endpoint, question: Question): Promise<Outcome> {
  return step(context, (expiry) => send(context, target, question, expiry));
}

/** The reply, if it says whether the name has such records. */
export function conclusive({ reason, dns }: Outcome): DnsAnswer | undefined {
  return reason === Reason.ANSWERED && (dns?.rcode === NOERROR || dns?.rcode === NXDOMAIN) ? dns : undefined;
}

/** Where the reply's CNAMEs lead from the name that was asked. */
export function chainEnd({ name, answers }: DnsAnswer): string {
  const seen = [name];
  let end = name;
  while (seen.length <= MAX_ALIASES) {
    const next = answers.find((record) => record.type === 'CNAME' && record.name === end)?.data;
    if (next === undefined || seen.includes(next)) break;
    seen.push(next);
    end = next;
  }
  return end;
}

/** Records about other names are no answer, whatever section they are in. */
export function recordsOf(dns: DnsAnswer, ...types: string[]): DnsRecord[] {
  const end = chainEnd(dns);
  return dns.answers.filter((record) => record.name === end && types.includes(record.type));
}

export function soaFields({ name, data }: DnsRecord): Pick<Lookup, 'soaZone' | 'soaServer'> {
  return { soaZone: name, soaServer: data.split(' ')[0] ?? '' };
}

export function isDenial({ reason, rcode, addresses }: Lookup): boolean {
  return reason === Reason.ANSWERED && (rcode === NOERROR || rcode === NXDOMAIN) && addresses.length === 0;
}

/** Joins the outcomes for A and AAAA. */
export function joinLookup(server: string, name: string, a: Outcome, aaaa: Outcome = a): Lookup {
  const addressesOf = (outcome: Outcome): DnsRecord[] => {
    const dns = conclusive(outcome);
    return dns?.rcode === NOERROR ? recordsOf(dns, 'A', 'AAAA') : [];
  };
  const records = [a, aaaa].flatMap(addressesOf);
  // An empty answer for A proves no denial while AAAA is unknown.
  const onlyEmpty = conclusive(a)?.rcode === NOERROR && !conclusive(aaaa);
  const { reason, detail, dns } = [a, aaaa].find((each) => addressesOf(each).length > 0) ?? (onlyEmpty ? aaaa : a);
  const alias = dns && chainEnd(dns) !== dns.name ? chainEnd(dns) : '';
  const lookup = create(LookupSchema, { server, name, reason, detail: clipDetail(detail), rcode: dns?.rcode, alias });
  if (records.length > 0) {
    const addresses = [...new Set(records.map((record) => record.data))].sort();
    // Neither family may crowd the other out.
    const ipv6 = addresses.filter((address) => address.includes(':'));
    const ipv4 = addresses.filter((address) => !address.includes(':'));
    const kept = [...ipv4.slice(0, MAX_ADDRESSES - Math.min(ipv6.length, MAX_ADDRESSES / 2)), ...ipv6];
    const ttl = Math.min(...records.map((record) => record.ttl));
    return { ...lookup, addresses: kept.slice(0, MAX_ADDRESSES).sort(), ttl };
  }
  const soa = isDenial(lookup) ? dns?.authorities.find((record) => record.type === 'SOA') : undefined;
  // RFC 2308: the lesser of the record's TTL and its MINIMUM.
  return soa ? { ...lookup, ...soaFields(soa), ttl: Math.min(soa.ttl, Number(soa.data.split(' ').at(-1))) } : lookup;
}

export async function lookUp(context: HostContext, name: string, cache: Endpoint = context.cache): Promise<Lookup> {
  const [a, aaaa] = await Promise.all([
    ask(context, cache, { name, type: 'A' }),
    ask(context, cache, { name, type: 'AAAA' }),
  ]);
  return joinLookup(cache.address, name, a, aaaa);
}

/** Asks for all names at once, so that failing search names cost one step timeout between them. */
export async function lookUpAsPod(context: HostContext, searchNames: readonly string[]): Promise<Lookup> {
  const searches = searchNames.map((name) => lookUp(context, name));
  const itself = lookUp(context, context.host);
  for (const search of searches) {
    const lookup = await search;
    if (lookup.addresses.length > 0) return lookup;
  }
  return itself;
}
