// Whether an agent can and may run a reach probe. The address is a caller's or a tenant's choice.
import { isInRange } from '../basics/names.ts';
import type { Inventory } from '../cluster/inventory.ts';
import { levelOf } from '../kinds/traits.ts';
import type { Situation } from '../loop/world.ts';
import type { ReachProbe } from '../probes/probe.ts';
import { refusalOf } from '../probes/server-guard.ts';
import { memberAt, ownsAddress } from '../topology/topology.ts';

function isInCluster(address: string, { nodes, services }: Inventory): boolean {
  return (
    nodes.some((node) => ownsAddress(node, address) || node.podCidrs.some((cidr) => isInRange(address, cidr))) ||
    services.some(({ clusterIps }) => clusterIps.includes(address))
  );
}

/**
 * Why the probe is not to be run, as a clause, if it is not. `podAddresses` are those that an EndpointSlice gives
 * to pods, since many network plugins ignore the nodes' pod ranges.
 */
export function whyNotTried(
  probe: ReachProbe,
  { topology, inventory }: Pick<Situation, 'topology' | 'inventory'>,
  podAddresses: readonly string[] = [],
): string | undefined {
  const { node, network, address, url } = probe;
  if (refusalOf(address, []))
    return 'whydns never tries a loopback, link-local, multicast, metadata or translated address';
  if (network === 'host') {
    if (inventory.noHostAgents) return 'whydns is installed without host agents';
    if (url) return "whydns sends no TLS or HTTP from a node's own network";
    if (!podAddresses.includes(address) && !isInCluster(address, inventory))
      return "from a node's own network, whydns tries only the addresses of pods, Services and nodes";
  }
  const member = memberAt(topology, node, network);
  if (!member?.reporting) return `the ${network} agent on ${node} does not report`;
  if (levelOf(probe) > (member.state?.facts.probeLevel ?? 0))
    return `the ${network} agent on ${node} is too old to try it`;
  return undefined;
}
