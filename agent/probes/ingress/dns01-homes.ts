// The two ways to a name's zone: by referrals, as a CA goes, and by asking the cache, as cert-manager does.
import { Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { askZone } from './ask-zone.ts';
import type { HostContext } from './context.ts';
import { askDirectly, askForRecord, type NameServer, nameServersIn, type Sought } from './dns01-name-servers.ts';
import { aliasIn, soaIn } from './dns01-txt-answer.ts';
import type { Home } from './dns01-view.ts';
import { ask, conclusive } from './lookup.ts';
import { isWithin, parentOf } from './names.ts';
import { walk } from './walk.ts';

export function lastLabels(name: string, count: number): string {
  return name.split('.').slice(-count).join('.');
}

export async function delegatedHome(context: HostContext, name: string, starts: string[]): Promise<Home | string> {
  // A CNAME may lead under another top-level domain, or into a private one that only the cache knows.
  const elsewhere = [lastLabels(name, 1), lastLabels(name, 2)].filter((zone) => zone !== name);
  const startZones = starts.some((zone) => isWithin(name, zone)) ? starts : elsewhere;
  const end = await walk(context, { name, type: 'CNAME' }, startZones);
  if (end.reason !== Reason.ANSWERED) return end.detail ?? 'no answer';
  const target = aliasIn(end);
  const alias = target === undefined ? undefined : { target, from: end.server };
  // The server may hold a deeper zone than the one that it was asked as.
  const soa = alias ? undefined : soaIn(end);
  const zone = soa && isWithin(name, soa.name) && isWithin(soa.name, end.zone) ? soa.name : end.zone;
  const [ns, apex] = await Promise.all([
    askDirectly(context, end.server, zone, 'NS'),
    askDirectly(context, end.server, zone, 'SOA'),
  ]);
  const named = await nameServersIn(context, zone, ns);
  const servers = named.length > 0 ? named : [{ name: '', addresses: [end.server], forbidden: false }];
  return { zone, servers, alias, primary: soaIn(apex)?.data.split(' ')[0] };
}

/** A zone as the cache knows it. */
export interface CachedZone {
  name: string;
  /** The primary server that its SOA record names. */
  primary: string;
}

export async function serversAtCache(context: HostContext, zone: string): Promise<NameServer[]> {
  return nameServersIn(context, zone, await ask(context, context.cache, { name: zone, type: 'NS' }));
}

/** Climbs by SOA queries. It starts at a name that is known to exist, since a denial covers all the names below. */
export async function zoneAtCache(context: HostContext, from: string): Promise<CachedZone | string> {
  for (let name = from; name !== ''; name = parentOf(name)) {
    const outcome = await ask(context, context.cache, { name, type: 'SOA' });
    if (!conclusive(outcome)) return `the SOA query for ${name}: ${outcome.detail ?? `rcode ${outcome.dns?.rcode}`}`;
    // A denial names its zone too, which saves the rest of the climb.
    const soa = aliasIn(outcome) === undefined ? soaIn(outcome) : undefined;
    if (soa && isWithin(name, soa.name)) return { name: soa.name, primary: soa.data.split(' ')[0] ?? '' };
  }
  return `the resolver has no SOA record for ${from} or any name above it`;
}

export async function localHome(context: HostContext, sought: Sought): Promise<Home | string> {
  const { zone, name } = sought;
  const servers = await serversAtCache(context, zone);
  if (servers.length === 0) return `the resolver names no servers for ${zone}`;
  const addresses = servers.flatMap((server) => server.addresses);
  // Side by side, so that servers out of reach cost one step timeout.
  const [reply, answers] = await Promise.all([
    askZone(context, { name: zone, addresses, ttlSeconds: 0 }, { name, type: 'CNAME' }),
    Promise.all(servers.map((server) => askForRecord(context, server, sought))),
  ]);
  const [child] = reply.referral ?? [];
  if (child) return localHome(context, { ...sought, zone: child.name });
  const target = reply.reason === Reason.ANSWERED ? aliasIn(reply) : undefined;
  return { zone, servers, answers, alias: target === undefined ? undefined : { target, from: reply.server } };
}
