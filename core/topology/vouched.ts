// A host agent says which resolvers its node has. One agent's word must not aim the probes of another.
import { memoized } from '../basics/collections.ts';
import { isLoopback } from '../basics/names.ts';
import type { Inventory } from '../cluster/inventory.ts';
import { membersOn, type Topology } from './topology.ts';

type Known = { inventory: Inventory; topology: Topology };

const namedByTwoHosts = memoized((members: Topology['members']) => {
  const once = new Set<string>();
  const twice = new Set<string>();
  for (const { network, resolver } of members.values()) {
    if (network !== 'host') continue;
    for (const address of new Set(resolver?.nameservers)) (once.has(address) ? twice : once).add(address);
  }
  return twice;
});

/** Whether other agents may be sent to a node's resolver. A cluster of one node has no second witness. */
export function isVouchedFor(known: Known, address: string): boolean {
  return known.inventory.nodes.length === 1 || namedByTwoHosts(known.topology.members).has(address);
}

/** The nodes whose first resolver a pod could ask, if only another node named it too. */
export function nodesWithLoneResolver(known: Known): string[] {
  const isLone = (address?: string): boolean => !!address && !isVouchedFor(known, address) && !isLoopback(address);
  return membersOn(known.topology, 'host')
    .filter(({ resolver }) => isLone(resolver?.nameservers[0]))
    .map(({ node }) => node)
    .sort();
}
