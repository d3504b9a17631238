// Puts together all that is known of one Service when someone asks, so that nothing is kept for the others.
import type { ServiceDirectory, ServiceFacts } from '../../core/services/facts.ts';
import { mergeEndpoints } from './service-join.ts';
import type { ServiceRecord, SliceRecord } from './services.ts';

const MAX_SHARING_AN_ADDRESS = 16;

export function createServiceDirectory(services: () => ServiceRecord[], slices: () => SliceRecord[]): ServiceDirectory {
  function factsOf({ spec, routing }: ServiceRecord): ServiceFacts {
    const key = `${spec.namespace}/${spec.name}`;
    return {
      ...spec,
      type: routing.type,
      ports: spec.ports.map((port, index) => ({
        ...port,
        targetPort: routing.targetPorts[index] ?? port.port,
        nodePort: routing.nodePorts?.[index],
      })),
      internalTrafficPolicy: routing.localInside ? 'Local' : 'Cluster',
      externalTrafficPolicy: routing.localOutside ? 'Local' : 'Cluster',
      loadBalancer: routing.loadBalancer ?? [],
      externalIps: routing.externalIps ?? [],
      publishNotReadyAddresses: routing.publishesNotReady,
      endpoints: mergeEndpoints(slices().filter(({ service }) => service === key)).sort((a, b) =>
        a.address < b.address ? -1 : 1,
      ),
    };
  }

  return {
    named(namespace, name) {
      const record = services().find(({ spec }) => spec.name === name && spec.namespace === namespace);
      return record && factsOf(record);
    },
    at: (address) =>
      services()
        .filter(({ spec, routing }) =>
          [spec.clusterIps, routing.loadBalancer, routing.externalIps].some((each) => each?.includes(address)),
        )
        .slice(0, MAX_SHARING_AN_ADDRESS)
        .map(factsOf),
  };
}
