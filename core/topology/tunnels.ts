// What the network plugin's annotations on the Nodes say about the ends of its tunnels.
import { distinct, groupBy, memoized } from '../basics/collections.ts';
import { familyOf } from '../basics/names.ts';
import { list } from '../basics/words.ts';
import type { NodeInfo } from '../cluster/inventory.ts';
import { internalAddress, ownsAddress, type Topology } from './topology.ts';

type Tunnelled = NodeInfo & Required<Pick<NodeInfo, 'tunnel'>>;

export interface TunnelFault {
  node: string;
  annotation: string;
  /** A clause that can begin a sentence, but for its case. */
  says: string;
}

// One working node is too few to show what is usual.
const LEAST_TO_COMPARE = 2;

const isOwn = (node: Tunnelled): boolean => ownsAddress(node, node.tunnel.address);

const survey = memoized((nodes: Topology['nodes']) => {
  const all = [...nodes.values()].filter((node): node is Tunnelled => node.tunnel !== undefined);
  const owners = new Map([...nodes.values()].map((node) => [internalAddress(node), node.name]));
  return { all, owners, users: groupBy(all, ({ tunnel }) => tunnel.address) };
});

/**
 * The suspects whose tunnel address is shared, is another node's, or is chosen unlike those of all the working nodes.
 * An address that the Node does not list is no fault by itself, since tunnels may run on a second network.
 */
export function tunnelFaults({ nodes, family }: Topology, suspects: string[]): TunnelFault[] {
  const { all, owners, users } = survey(nodes);
  const suspected = new Set(suspects);
  const inFamily = all.filter(({ tunnel }) => familyOf(tunnel.address) === family);
  const working = inFamily.filter(({ name }) => !suspected.has(name));
  const usual = working.length >= LEAST_TO_COMPARE ? distinct(working.map(isOwn)) : [];

  function faultOf(node: Tunnelled): string | undefined {
    const { name, tunnel } = node;
    const sharing = users.get(tunnel.address) ?? [];
    const owner = owners.get(tunnel.address);
    const uses = `the tunnel on ${name} uses ${tunnel.address}`;
    if (owner !== undefined && !isOwn(node)) return `${uses}, which is the address of ${owner}`;
    if (sharing.length > 1)
      return `the tunnels on ${list(sharing.map((each) => each.name))} share the address ${tunnel.address}`;
    if (usual.length !== 1 || usual[0] === isOwn(node)) return undefined;
    return usual[0]
      ? `${uses} and not the node's address ${internalAddress(node)}, unlike those of the working nodes`
      : `${uses}, the node's own address, while those of the working nodes use a second network, such as ${working[0]?.tunnel.address}`;
  }

  // Many nodes may share one address, and one of them speaks for all.
  const spoken = new Set<string>();
  return inFamily.flatMap((node) => {
    const { address, annotation } = node.tunnel;
    if (!suspected.has(node.name) || spoken.has(address)) return [];
    spoken.add(address);
    const says = faultOf(node);
    return says ? { node: node.name, annotation, says } : [];
  });
}
