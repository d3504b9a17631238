// The upstreams and their zones, the replicas, and the Service address and caches in front of them.
import { addressType, familyOf, isUnder } from '../../core/basics/names.ts';
import type { Origin } from '../../core/cluster/origin.ts';
import { INGRESS_ADDRESS, NODE_CACHE, type Replica, SEARCH_DOMAIN, SECOND_UPSTREAM, UPSTREAM } from './cluster.ts';
import { firstOf, type Place, type Query, type Reply } from './fault.ts';
import { type Network, roundTrip } from './network.ts';
import type { Result } from './result.ts';

export const OUTSIDE_HOST = 'www.example.com';

export interface Response {
  reply: Reply | 'port-closed';
  /** Where it was not the address that was asked. */
  source?: string;
}

const upstreamsOf = ({ cluster }: Network): string[] =>
  cluster.layout.twoUpstreams ? [UPSTREAM, SECOND_UPSTREAM] : [UPSTREAM];
const ofType = (addresses: string[], type: string): string[] =>
  addresses.filter((address) => addressType(address) === type);

export function resolvConf(network: Network, { node, network: own }: Origin): string {
  const { faults, cluster } = network;
  const search = (firstOf(faults, (fault) => fault.search?.(node)) ?? [SEARCH_DOMAIN]).join(' ');
  if (own === 'host')
    return `search ${search}\n${upstreamsOf(network)
      .map((address) => `nameserver ${address}\n`)
      .join('')}`;
  const usual = cluster.layout.nodeCache ? NODE_CACHE : cluster.dnsAddresses[0];
  const { nameserver = usual, domain = cluster.domain } = firstOf(faults, (fault) => fault.kubelet?.(node)) ?? {};
  return `search whydns.svc.${domain} svc.${domain} ${domain} ${search}\nnameserver ${nameserver}\noptions ndots:5\n`;
}

export function askUpstream(network: Network, asker: Place, name: string, type = 'A', server = UPSTREAM): Reply {
  const { cluster, faults } = network;
  network.delayMs += firstOf(faults, (fault) => fault.upstreamDelayMs) ?? 0;
  const machine = isUnder(name, SEARCH_DOMAIN) && cluster.machines.get(name.slice(0, -SEARCH_DOMAIN.length - 1));
  let addresses = machine ? [machine.address] : name === OUTSIDE_HOST ? ['203.0.113.80'] : undefined;
  if (!addresses && cluster.hosts.has(name)) addresses = [INGRESS_ADDRESS];
  return (
    firstOf(faults, (fault) => fault.upstream?.(asker, name, type, server)) ??
    (addresses ? ofType(addresses, type) : 'nxdomain')
  );
}

const RETRY_AFTER_MS = 2000;
const SPAN_SECONDS = 3;

const isLost = ({ faults }: Network, asker: Place, { transport }: Query): boolean =>
  firstOf(faults, (fault) => fault.losesUpstream?.(asker, transport)) ?? false;

export function askReload({ faults }: Network, node: string): Result {
  const reload = firstOf(faults, (fault) => fault.reload?.(node)) ?? 'loaded';
  const idle = {
    queries: 5,
    servfail: 0,
    refused: 0,
    rejected: 0,
    upstreamReplies: 1,
    upstreamSeconds: 0.01,
    failedHealthChecks: 0,
  };
  const rates = Object.entries({ ...idle, ...firstOf(faults, (fault) => fault.load?.(node)) });
  const load = {
    ...idle,
    ...Object.fromEntries(rates.map(([name, rate]) => [name, rate * SPAN_SECONDS])),
    spanMs: SPAN_SECONDS * 1000,
  };
  return reload === 'closed' ? { ending: 'refused' } : { ending: 'answered', more: { reload, load } };
}

function resolve(network: Network, at: Place, query: Query): Reply {
  const { cluster, random } = network;
  const { name, type } = query;
  const upstreams = upstreamsOf(network);
  function forward(asked: string): Reply {
    if (isLost(network, at, query)) {
      if (isLost(network, at, query)) return 'silence';
      network.delayMs += RETRY_AFTER_MS;
    }
    return askUpstream(network, at, asked, type, upstreams[Math.floor(random() * upstreams.length)]);
  }
  if (!isUnder(name, cluster.domain)) return forward(name);
  const firstSuffix = `.whydns.svc.${cluster.domain}`;
  if (cluster.layout.autopath && name.endsWith(firstSuffix) && !cluster.services.has(name))
    return forward(name.replace(firstSuffix, `.${SEARCH_DOMAIN}`));
  const addresses = cluster.services.get(name)?.clusterIps;
  return cluster.cached.get(name) ?? (addresses ? ofType(addresses, type) : 'nxdomain');
}

function askReplica(network: Network, client: Place, replica: Replica, address: string, asked: Query): Reply {
  const place: Place = { node: replica.node, network: 'pod', role: 'replica' };
  if (!roundTrip(network, client, place, asked.transport, network.cluster.dnsPort, { family: familyOf(address) }))
    return 'silence';
  return (
    firstOf(network.faults, (fault) => fault.replica?.(replica.node, asked.name, asked.type)) ??
    resolve(network, place, asked)
  );
}

function askService(network: Network, client: Place, address: string, asked: Query): Response {
  const pinned = firstOf(network.faults, (fault) => fault.service?.(client));
  const ready = network.cluster.readyReplicas().filter(({ node }) => pinned === undefined || node === pinned);
  const replica = ready[Math.floor(network.random() * ready.length)];
  // kube-proxy rejects what it has no backend for.
  if (!replica) return { reply: 'port-closed' };
  const fate = firstOf(network.faults, (fault) => fault.proxy?.(client, replica.node, asked));
  if (fate === 'dropped' || (fate === 'untranslated' && asked.purpose !== 'unconnected')) return { reply: 'silence' };
  return { reply: askReplica(network, client, replica, address, asked), source: fate && replica.addresses[0] };
}

/** As NodeLocal DNSCache does with a name that it does not hold: cluster names over TCP, the rest by itself. */
function askCache(network: Network, client: Place, asked: Query): Reply {
  const { cluster, faults } = network;
  const host: Place = { ...client, network: 'host' };
  const odd = firstOf(faults, (fault) => fault.cache?.(client.node, asked.name));
  if (odd) return odd;
  const answersAll = cluster.layout.nodeCache === 'instead' || cluster.layout.nodeDnsOn;
  if (answersAll || !isUnder(asked.name, cluster.domain)) return resolve(network, host, asked);
  const { reply } = askService(network, host, cluster.dnsAddresses[0] ?? '', {
    ...asked,
    purpose: undefined,
    transport: 'tcp',
  });
  return reply === 'silence' || reply === 'port-closed' ? 'servfail' : reply;
}

export function query(network: Network, client: Place, server: string, asked: Query): Response {
  const { cluster } = network;
  for (const fault of network.faults) fault.sent?.(client, server);
  if (upstreamsOf(network).includes(server))
    return {
      reply: isLost(network, client, asked) ? 'silence' : askUpstream(network, client, asked.name, asked.type, server),
    };
  if (server === NODE_CACHE && cluster.layout.nodeCache) return { reply: askCache(network, client, asked) };
  if (cluster.dnsAddresses.includes(server) && cluster.layout.nodeDnsOn?.includes(client.node))
    return { reply: askCache(network, client, asked) };
  if (cluster.dnsAddresses.includes(server)) return askService(network, client, server, asked);
  const replica = [...cluster.replicas].find(({ addresses }) => addresses.includes(server));
  return { reply: replica ? askReplica(network, client, replica, server, asked) : 'silence' };
}
