// What stands behind a pod's nameserver address.

import { familyOf, isLinkLocal } from '../basics/names.ts';
import type { ServiceInfo } from '../cluster/inventory.ts';
import type { Situation } from '../loop/world.ts';
import { ownsAddress } from '../topology/topology.ts';
import type { Backend, Nameserver } from './explanation.ts';

const DNS_PORT = 53;

function backendsOf(service: ServiceInfo, serviceAddress: string): Omit<Backend, 'onHost'>[] {
  return service.endpoints
    .filter(({ ready, address }) => ready && familyOf(address) === familyOf(serviceAddress))
    .map(({ address, pod, node, ports }) => {
      const portFor = (protocol: string): number | undefined => {
        const front = service.ports.find((each) => each.port === DNS_PORT && each.protocol === protocol);
        return front && ports.find(({ name }) => name === front.name)?.port;
      };
      return { address, pod, node, ports: { UDP: portFor('UDP'), TCP: portFor('TCP') } };
    });
}

/** `usual` are the nameservers that the kubelet gives ordinary pods on that node. */
export function describeNameserver(
  address: string,
  usual: string[],
  { inventory, topology }: Pick<Situation, 'inventory' | 'topology'>,
): Nameserver {
  const found = inventory.services.find(({ clusterIps }) => clusterIps.includes(address));
  const isCache = address === topology.dns.cacheAddress || (isLinkLocal(address) && usual.includes(address));
  const backends =
    found && !isCache ? backendsOf(found, address) : [{ address, ports: { UDP: DNS_PORT, TCP: DNS_PORT } }];
  return {
    address,
    kind: isCache ? 'node-cache' : found ? 'service' : 'other',
    service: found && { namespace: found.namespace, name: found.name, selector: found.selector },
    backends: backends.map((each) => ({
      ...each,
      onHost: inventory.nodes.some((node) => ownsAddress(node, each.address)),
    })),
  };
}
