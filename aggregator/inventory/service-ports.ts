// Which TCP ports the pods behind the Services listen on.
import { distinct, memoized } from '../../core/basics/collections.ts';
import type { NodeInfo } from '../../core/cluster/inventory.ts';
import type { ServicePort } from '../../core/cluster/ports.ts';
import { PREFLIGHT_PREFIX } from '../../core/cluster/preflight.ts';
import { difference, isSame, keepIfSame } from './objects/unchanged.ts';
import type { SliceRecord } from './services.ts';

const SERVICES_NAMED = 4;
const NODES_KEPT = 2;
/** A Service that lists more, as for passive FTP, is known by its first ones. */
const PORTS_PER_SLICE = 16;

export const nodeAddresses = memoized(
  (nodes: NodeInfo[]) => new Set(nodes.flatMap(({ addresses }) => addresses.map(({ address }) => address))),
);

/** This is worked out once for each slice, so that a join does not walk every endpoint of the cluster. */
const summaryOf = memoized(({ endpoints }: SliceRecord) => {
  const pods = endpoints.filter(({ pod }) => pod !== undefined);
  const tcp = pods[0]?.ports.filter(({ protocol }) => protocol === 'TCP') ?? [];
  return {
    address: pods[0]?.address ?? '',
    ports: distinct(tcp.map(({ port }) => port)).slice(0, PORTS_PER_SLICE),
    nodes: distinct(pods.map(({ node }) => node))
      .sort()
      .slice(0, NODES_KEPT),
  };
});

/** Sorted by port. Pods on the host network and whydns's own, also a preflight's, are left out. */
export function joinServicePorts(slices: SliceRecord[], nodes: NodeInfo[], ownNamespace: string): ServicePort[] {
  const onHosts = nodeAddresses(nodes);
  const own = `${ownNamespace}/`;
  const uses = new Map<number, { services: Set<string>; nodes: Set<string> }>();
  for (const slice of slices) {
    const summary = summaryOf(slice);
    if (onHosts.has(summary.address) || [own, PREFLIGHT_PREFIX].some((start) => slice.service.startsWith(start)))
      continue;
    for (const port of summary.ports) {
      const use = uses.get(port) ?? { services: new Set(), nodes: new Set() };
      uses.set(port, use);
      use.services.add(slice.service);
      for (const node of summary.nodes) if (use.nodes.size < NODES_KEPT) use.nodes.add(node);
    }
  }
  return [...uses]
    .sort(([a], [b]) => a - b)
    .map(([port, use]) => ({
      port,
      services: [...use.services].slice(0, SERVICES_NAMED),
      serviceCount: use.services.size,
      nodes: [...use.nodes],
    }));
}

function isSameBy<T>(before: T[], after: T[], gistOf: (item: T) => unknown): boolean {
  if (before === after) return true;
  const { gone, come } = difference(before, after);
  return gone.length === come.length && isSame(gone.map(gistOf), come.map(gistOf));
}

/** Most changes to a slice or a node leave alone all that the ports are made from, and then cost no join. */
export function createServicePortJoin(
  ownNamespace: string,
): (slices: SliceRecord[], nodes: NodeInfo[]) => ServicePort[] {
  let last = { slices: [] as SliceRecord[], nodes: [] as NodeInfo[] };
  let onHosts = new Set<string>();
  let ports: ServicePort[] = [];
  function gistOf(slice: SliceRecord): unknown {
    const { address, ...rest } = summaryOf(slice);
    return [slice.service, onHosts.has(address), rest];
  }
  return (slices, nodes) => {
    if (!isSameBy(last.nodes, nodes, ({ addresses }) => addresses) || !isSameBy(last.slices, slices, gistOf)) {
      onHosts = nodeAddresses(nodes);
      ports = keepIfSame(ports, joinServicePorts(slices, nodes, ownNamespace));
    }
    last = { slices, nodes };
    return ports;
  };
}
