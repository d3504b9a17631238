import { commonest, distinct } from '../basics/collections.ts';
import type { ServiceInfo } from '../cluster/inventory.ts';
import { allHold, bad, good, isGood, judge, read, type Scene } from '../readings/index.ts';
import { type Cause, clusterDnsItself, failingNameservers, viaNameserver } from '../reasoning/index.ts';
import { nameserverOf } from '../topology/cluster-dns.ts';
import { isAmongServices } from '../topology/known-services.ts';
import { type Member, membersOn } from '../topology/topology.ts';

const nameOf = ({ namespace, name }: ServiceInfo): string => `${namespace}/${name}`;
const asks = ({ resolver }: Member): string | undefined => resolver && nameserverOf(resolver).address;

/** The Service got its address after pods got theirs, and no pod uses it. Otherwise the kubelets are wrong. */
function hasMoved({ clusterIps, changedAt }: ServiceInfo, agents: Member[]): boolean {
  const isUsed = agents.some((agent) => clusterIps.includes(asks(agent) ?? ''));
  return !isUsed && agents.some(({ pod }) => pod && pod.createdAt < changedAt);
}

function explain({ inventory, topology }: Scene, address: string): { reason: string; fix: string } {
  const { service } = topology.dns;
  const holder = inventory.services.find(({ clusterIps }) => clusterIps.includes(address));
  if (holder) {
    return {
      reason: `Service ${nameOf(holder)} has that address, but no port 53`,
      fix: `If ${nameOf(holder)} is cluster DNS's Service, give it port 53 for UDP and TCP. If it is not, move it to another address, and create cluster DNS's Service with clusterIP: ${address}.`,
    };
  }
  if (!service) {
    return {
      reason: 'no Service has that address',
      fix: `Create cluster DNS's Service (usually kube-system/kube-dns) with clusterIP: ${address}, by applying the DNS add-on again. No pod needs a restart.`,
    };
  }
  return {
    reason: `cluster DNS's Service ${nameOf(service)} is now at ${service.clusterIps[0]}`,
    fix: `Create Service ${nameOf(service)} anew with clusterIP: ${address}, as that field cannot be edited. No pod needs a restart. Only if the move was intended, change clusterDNS on every kubelet and replace every pod.`,
  };
}

export const dnsServiceMissing: Cause = {
  code: 'dns-service-missing',
  after: ['overlay-broken', 'node-dns-down'],
  basis: 'inventory',
  diagnose(scene) {
    const { inventory, topology } = scene;
    const failures = failingNameservers(scene).filter(read.gotNoReply);
    if (failures.length === 0) return [];
    const { service } = topology.dns;
    const agents = membersOn(topology, 'pod').filter(({ resolver }) => resolver);
    const address = commonest(agents.map(asks));
    if (!address || !isAmongServices(inventory, address) || (service && !hasMoved(service, agents))) return [];
    const unanswered = read.longestFirst(failures.filter(({ probe }) => probe.server.address === address));
    const [first] = unanswered;
    // Some platforms answer at such an address on each node, with no Service behind it.
    const queries = read.queries(scene, 'cluster', (it) => it.server.address === address && it.transport === 'udp');
    if (!first || queries.some((probe) => isGood(read.latest(scene, probe)))) return [];

    const holds = allHold(bad(first), service ? good(clusterDnsItself(scene, first)) : 'yes');
    const nodes = new Set(agents.flatMap((agent) => (asks(agent) === address ? agent.node : [])));
    return judge(holds, viaNameserver(scene, nodes), () => {
      const { reason, fix } = explain(scene, address);
      return {
        severity: 'critical',
        names: [address],
        summary: `Pods ask the nameserver ${address} and cannot resolve names: ${reason}.`,
        evidence: distinct([
          `cluster names via ${address}: ${read.lineOf(unanswered)}`,
          service ? 'the same pods are answered by cluster DNS itself' : 'whydns finds no Service for cluster DNS',
        ]),
        fix,
      };
    });
  },
};
