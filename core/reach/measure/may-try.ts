// Whether an agent can and may run a reach probe. The address is a caller's or a tenant's choice.
import { isInRange } from '../../basics/names.ts';
import type { Inventory } from '../../cluster/inventory.ts';
import { levelOf } from '../../kinds/traits.ts';
import type { Situation } from '../../loop/world.ts';
import type { ReachProbe } from '../../probes/probe.ts';
import { refusalOf } from '../../probes/server-guard.ts';
import { memberAt, ownsAddress } from '../../topology/topology.ts';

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
export function whyForbidden(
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
  return memberAt(topology, node, network)?.reporting ? undefined : `the ${network} agent on ${node} does not report`;
}

/** The same, and also where the agent is too old to know this kind of probe. */
export function whyNotTried(
  probe: ReachProbe,
  situation: Pick<Situation, 'topology' | 'inventory'>,
  podAddresses: readonly string[] = [],
): string | undefined {
  const { node, network } = probe;
  const level = memberAt(situation.topology, node, network)?.state?.facts.probeLevel ?? 0;
  const tooOld = levelOf(probe) > level ? `the ${network} agent on ${node} is too old to try it` : undefined;
  return whyForbidden(probe, situation, podAddresses) ?? tooOld;
}
