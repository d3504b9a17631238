// Plays the DNS-01 set-ups in the sandbox: a top-level domain, two servers for each zone, and two resolvers.
import { createHash } from 'node:crypto';
import type { Reply } from '../../../agent/testing/internet.ts';
import { answerFrom, type Zone, zoneOf } from '../../../agent/testing/zones.ts';
import { isUnder } from '../../../core/basics/names.ts';
import { RCODE } from '../../../core/probes/answer.ts';
import type { Order, Ruling } from './acme-client.ts';
import { DNS01_SET_UPS, type Dns01SetUp } from './dns01-set-ups.ts';
import { serveReplies } from './name-server.ts';
import { DNS01_SERVERS, LETS_ENCRYPT } from './network.ts';
import { type Observed, observeHost } from './observe.ts';

const MAX_ALIASES = 3;

export interface Dns01Trial {
  pebble: Ruling;
  observed: Observed;
}

type Server = keyof typeof DNS01_SERVERS;

/** The zones that each server answers from in the present trial. */
let held: Partial<Record<Server, Zone[]>> = {};

/** As a recursive server answers: with the CNAMEs, and what they lead to. */
function resolve(zones: Zone[], name: string, type: string, depth = 0): Reply {
  const reply = answerFrom(zones, name, type);
  const [first] = reply.answers ?? [];
  if (first?.type !== 'CNAME' || type === 'CNAME') return reply;
  if (depth === MAX_ALIASES) return { rcode: RCODE.servfail };
  const rest = resolve(zones, first.data, type, depth + 1);
  return { ...rest, answers: [first, ...(rest.answers ?? [])] };
}

/** What Pebble's resolver says of a name in these trials. */
export function resolvePublicly(name: string, type: string): Reply {
  return resolve(held.second ?? [], name, type);
}

function stageZones(setUp: Dns01SetUp, domain: string, key: string): void {
  const { top, first, second, internal } = DNS01_SERVERS;
  const foreign = `other-${domain}`;
  const all = setUp.records({ domain, at: `_acme-challenge.${domain}`, elsewhere: `target.${foreign}`, key });
  const under = (zone: string) => all.filter(({ name }) => isUnder(name, zone));
  const served = (zone: string, isEmpty = false): Zone =>
    zoneOf(zone, { [`ns1.${zone}`]: first, [`ns2.${zone}`]: second }, isEmpty ? [] : under(zone));
  const isPrivate = setUp.recordsIn === 'private';
  const zones = [served(domain, isPrivate), served(foreign)];
  const own = setUp.recordsIn ? [zoneOf(domain, { [`ns.${domain}`]: internal }, isPrivate ? under(domain) : [])] : [];
  const net = zoneOf('net', { 'a.tld.net': top });
  held = {
    top: [{ ...net, children: zones }],
    first: zones,
    second: setUp.staleSecondary ? [served(domain, true)] : zones,
    internal: own,
    pods: [...own, ...zones, net],
  };
}

export async function playDns01(order: Order): Promise<Dns01Trial[]> {
  for (const [server, address] of Object.entries(DNS01_SERVERS) as [Server, string][]) {
    await serveReplies(address, (name, type) =>
      (server === 'pods' ? resolve : answerFrom)(held[server] ?? [], name, type),
    );
  }
  const trials: Dns01Trial[] = [];
  for (const [index, setUp] of DNS01_SET_UPS.entries()) {
    const domain = `domain${index}.net`;
    const name = setUp.wildcard ? `*.${domain}` : domain;
    const challenge = await order(name, 'dns-01');
    const key = createHash('sha256').update(challenge.key).digest('base64url');
    stageZones(setUp, domain, key);
    const dns01 = {
      ...{ kind: 'Challenge', apiVersion: 'v1', namespace: 'shop', name: 'web', uid: 'uid' },
      ...{ record: `_acme-challenge.${domain}`, key, presented: true, failed: false },
      reason: `Waiting for DNS-01 challenge propagation: DNS record for "${domain}" not yet propagated`,
      solver: { provider: 'rfc2136', followsCnames: false, skipsSelfCheck: false, resolvers: [], ...setUp.solver },
    };
    const acme = { server: LETS_ENCRYPT, method: 'DNS-01', dns01 } as const;
    const observed = await observeHost(
      { name, namespace: 'shop', sources: [], acme, changedAt: 0 },
      DNS01_SERVERS.pods,
    );
    trials.push({ observed, pebble: await challenge.validate() });
  }
  return trials;
}
