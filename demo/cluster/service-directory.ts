import type { Inventory, ServiceInfo } from '../../core/cluster/inventory.ts';
import type { ServiceDirectory, ServiceFacts } from '../../core/services/facts.ts';

function factsOf({ readyEndpoints, changedAt, backendsChangedAt, ...service }: ServiceInfo): ServiceFacts {
  const podPorts = service.endpoints[0]?.ports ?? [];
  return {
    ...service,
    type: service.externalName === undefined ? 'ClusterIP' : 'ExternalName',
    ports: service.ports.map((port) => ({
      ...port,
      targetPort: podPorts.find(({ name }) => name === port.name)?.port ?? port.port,
    })),
    internalTrafficPolicy: 'Cluster',
    externalTrafficPolicy: 'Cluster',
    loadBalancer: [],
    externalIps: [],
    publishNotReadyAddresses: false,
  };
}

/** The staged inventory lists every Service's endpoints, so it holds all there is to know. */
export function stagedServices(inventory: () => Inventory): ServiceDirectory {
  const all = (): ServiceFacts[] => inventory().services.map(factsOf);
  return {
    named: (namespace, name) => all().find((service) => service.namespace === namespace && service.name === name),
    matching: (isWanted) => all().filter(isWanted),
    at: (address) => all().filter(({ clusterIps }) => clusterIps.includes(address)),
    onNodePort: () => undefined,
    endpointAt: (address) =>
      all()
        .flatMap(({ namespace, endpoints }) => endpoints.map((endpoint) => ({ namespace, endpoint })))
        .find(({ endpoint }) => endpoint.address === address && endpoint.pod),
  };
}
