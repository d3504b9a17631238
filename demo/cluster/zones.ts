// The public DNS: a registry for two suffixes, and the one domain that is registered there.
import type { Answer } from 'dns-packet';
import { isUnder } from '../../core/basics/names.ts';
import type { Conditions } from './conditions.ts';
import { NXDOMAIN, type Question, type Reply, replyOf, TTL_S } from './dns-reply.ts';
import { AUTHORITY, DOMAIN, type Place, REGISTRY } from './layout.ts';

interface Zone {
  name: string;
  server: string;
  place: Place;
}

const DENIAL_TTL_S = 1800;
const SUFFIXES: Zone[] = ['com', 'dev'].map((name) => ({ name, server: `ns.nic.${name}`, place: REGISTRY }));
const REGISTERED: Zone = { name: DOMAIN, server: `ns.${DOMAIN}`, place: AUTHORITY };

const nsOf = ({ name, server }: Zone): Answer[] => [{ type: 'NS', name, ttl: TTL_S, data: server }];
const glueOf = ({ server, place }: Zone): Answer[] => [{ type: 'A', name: server, ttl: TTL_S, data: place.address }];

function soaOf({ name, server }: Zone): Answer[] {
  const data = { mname: server, rname: `hostmaster.${name}`, minimum: DENIAL_TTL_S };
  return [{ type: 'SOA', name, ttl: DENIAL_TTL_S, data }];
}

function answerFrom(zone: Zone, question: Question, records: Conditions['records'] = {}): Reply {
  const { name, type } = question;
  const isApex = name === zone.name;
  if (isApex && type === 'NS') return { answers: nsOf(zone), additionals: glueOf(zone) };
  if (isApex && type === 'SOA') return { answers: soaOf(zone) };
  const address = name === zone.server ? zone.place.address : records[name];
  const found = address ? replyOf({ addresses: [address] }, question) : undefined;
  return found?.answers?.length ? found : { rcode: address || isApex ? 0 : NXDOMAIN, authorities: soaOf(zone) };
}

const suffixOf = (name: string): Zone | undefined => SUFFIXES.find((zone) => isUnder(name, zone.name));

export function askRegistry(question: Question): Reply | undefined {
  if (isUnder(question.name, DOMAIN)) return { authorities: nsOf(REGISTERED), additionals: glueOf(REGISTERED) };
  const suffix = suffixOf(question.name);
  return suffix && { ...answerFrom(suffix, question), authoritative: true };
}

export function askAuthority(question: Question, { records }: Conditions): Reply {
  return { ...answerFrom(REGISTERED, question, records), authoritative: true };
}

/** What a recursive resolver makes of these zones. Undefined for a name outside them. */
export function recurse(question: Question, { records, cachedDenials }: Conditions): Reply | undefined {
  const zone = isUnder(question.name, DOMAIN) ? REGISTERED : suffixOf(question.name);
  if (!zone) return undefined;
  if (cachedDenials.includes(question.name)) return { rcode: NXDOMAIN, authorities: soaOf(zone) };
  return answerFrom(zone, question, records);
}
