// Some platforms answer pods on each node, with no DNS Service or replica behind that.
import { commonest, memoized } from '../basics/collections.ts';
import { isLinkLocal } from '../basics/names.ts';
import type { DnsProbe } from '../kinds/index.ts';
import type { Scene } from '../readings/index.ts';
import { membersOn, type Topology } from '../topology/topology.ts';

const AUTO_MODE = { label: 'eks.amazonaws.com/compute-type', value: 'auto' };
/** Where GKE's nodes serve Cloud DNS. The kube-dns pods may run on, unused. */
const CLOUD_DNS = ['169.254.169.254', 'fd20:ce::254'];

const autoModeNodes = memoized(
  (nodes: Topology['nodes']) =>
    new Set(
      [...nodes.values()].flatMap(({ name, labels }) => (labels[AUTO_MODE.label] === AUTO_MODE.value ? name : [])),
    ),
);

const usualNameserver = memoized((topology: Topology) =>
  commonest(membersOn(topology, 'pod').map(({ resolver }) => resolver?.nameservers[0])),
);

/** Whether the pod's own nameserver is known to be a resolver on its node that needs no replica. */
export function isNodeDns({ topology, precedents }: Scene, { node, network, server }: DnsProbe): boolean {
  if (network !== 'pod' || server.role !== 'nameserver') return false;
  if (CLOUD_DNS.includes(server.address)) return true;
  // The other nodes of such a cluster still use the DNS Service, at the same address.
  const autoMode = autoModeNodes(topology.nodes);
  if (autoMode.size > 0) return autoMode.has(node);
  const { replicas, service } = topology.dns;
  if (replicas.length > 0 || server.address !== usualNameserver(topology)) return false;
  return precedents?.nodesAnswer === true || (!service && isLinkLocal(server.address));
}
