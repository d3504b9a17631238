// The Services that whydns connects to. None of them leads to a tenant's pods.
import { memoized } from '../basics/collections.ts';
import { familyOf, isInRange } from '../basics/names.ts';
import type { Inventory, ServiceInfo } from '../cluster/inventory.ts';
import type { Peer } from '../probes/probe.ts';

/** Selects the pod agents, with a local traffic policy, so that each one reaches only itself through it. */
export const OWN_SERVICE = 'whydns-self';

const byName = memoized((services: ServiceInfo[]) =>
  services.filter(({ name }) => name === 'kubernetes' || name === OWN_SERVICE),
);

function find({ services }: Inventory, namespace: string, name: string): ServiceInfo | undefined {
  return byName(services).find((each) => each.namespace === namespace && each.name === name);
}

/** A connection's far end is named as a node is, so `label` is what a line of evidence calls it. */
function frontOf(service: ServiceInfo | undefined, label: string): Peer | undefined {
  const [address, port] = [service?.clusterIps[0], service?.ports[0]?.port];
  return address && port ? { node: label, network: 'pod', address, port } : undefined;
}

export const apiService = (inventory: Inventory): Peer | undefined =>
  frontOf(find(inventory, 'default', 'kubernetes'), "the API's Service");

export const ownService = (inventory: Inventory): Peer | undefined =>
  frontOf(find(inventory, inventory.namespace, OWN_SERVICE), `the Service ${OWN_SERVICE}`);

/** The API's Service has the first address of the Service range, and installers put cluster DNS just after it. */
export function isAmongServices(inventory: Inventory, address: string): boolean {
  const firsts = find(inventory, 'default', 'kubernetes')?.clusterIps ?? [];
  return firsts.some((first) => isInRange(address, `${first}/${familyOf(first) === 'IPv4' ? 24 : 120}`));
}

/** The API servers' own addresses, to which their Service leads. */
export function apiEndpoints(inventory: Inventory): Peer[] {
  return (find(inventory, 'default', 'kubernetes')?.endpoints ?? []).flatMap(({ address, ports: [first] }) =>
    first ? { node: address, network: 'host' as const, address, port: first.port } : [],
  );
}
