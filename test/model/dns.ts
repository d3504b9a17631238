// The upstream and its zones, the replicas, and the Service address in front of them.
import { isUnder } from '../../aggregator/names.ts';
import type { Origin, Transport } from '../../aggregator/plan/probe.ts';
import { DNS_SERVICE, DOMAIN, PORTS, type Replica, SEARCH_DOMAIN, UPSTREAM } from './cluster.ts';
import { firstOf, type Place, type Reply } from './fault.ts';
import { type Network, roundTrip } from './network.ts';

export function resolvConf({ faults }: Network, { node, network }: Origin): string {
  const search = (firstOf(faults, (fault) => fault.search?.(node)) ?? [SEARCH_DOMAIN]).join(' ');
  return network === 'host'
    ? `search ${search}\nnameserver ${UPSTREAM}\n`
    : `search whydns.svc.${DOMAIN} svc.${DOMAIN} ${DOMAIN} ${search}\nnameserver ${DNS_SERVICE}\noptions ndots:5\n`;
}

export function askUpstream({ cluster, faults }: Network, asker: Place, name: string): Reply {
  const machine = isUnder(name, SEARCH_DOMAIN) && cluster.machines.get(name.slice(0, -SEARCH_DOMAIN.length - 1));
  return firstOf(faults, (fault) => fault.upstream?.(asker, name)) ?? (machine ? [machine.address] : 'nxdomain');
}

function pickReplica({ cluster, faults, random }: Network, client: Place): Replica | undefined {
  const pinned = firstOf(faults, (fault) => fault.service?.(client));
  const ready = cluster.readyReplicas().filter(({ node }) => pinned === undefined || node === pinned);
  return ready[Math.floor(random() * ready.length)];
}

export function query(
  network: Network,
  client: Place,
  server: string,
  transport: Transport,
  name: string,
): Reply | 'port-closed' {
  if (server === UPSTREAM) return askUpstream(network, client, name);
  const { cluster, faults } = network;
  const replica =
    server === DNS_SERVICE
      ? pickReplica(network, client)
      : [...cluster.replicas].find(({ address }) => address === server);
  // kube-proxy rejects what it has no backend for.
  if (!replica) return server === DNS_SERVICE ? 'port-closed' : 'silence';
  const place: Place = { node: replica.node, network: 'pod', role: 'replica' };
  if (!roundTrip(network, client, place, transport, PORTS.dns)) return 'silence';
  const odd = firstOf(faults, (fault) => fault.replica?.(replica.node, name));
  if (odd) return odd;
  if (!isUnder(name, DOMAIN)) return askUpstream(network, place, name);
  return cluster.cached.get(name) ?? cluster.services.get(name)?.clusterIps ?? 'nxdomain';
}
