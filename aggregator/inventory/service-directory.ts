// Puts together all that is known of one Service when someone asks, so that nothing is kept for the others.
import type { ServiceDirectory, ServiceFacts } from '../../core/services/facts.ts';
import { labelOf } from '../../core/services/statement.ts';
import { mergeEndpoints } from './service-join.ts';
import type { ServiceRecord, SliceRecord } from './services.ts';

const MAX_SHARING_AN_ADDRESS = 16;

export function factsOf({ spec, routing }: ServiceRecord, slices: SliceRecord[]): ServiceFacts {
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
    endpoints: mergeEndpoints(slices).sort((a, b) => (a.address < b.address ? -1 : 1)),
  };
}

export function createServiceDirectory(services: () => ServiceRecord[], slices: () => SliceRecord[]): ServiceDirectory {
  function join(records: ServiceRecord[]): ServiceFacts[] {
    if (records.length === 0) return [];
    const slicesOf = new Map(records.map(({ spec }): [string, SliceRecord[]] => [labelOf(spec), []]));
    for (const slice of slices()) slicesOf.get(slice.service)?.push(slice);
    return records.map((record) => factsOf(record, slicesOf.get(labelOf(record.spec)) ?? []));
  }
  const matching: ServiceDirectory['matching'] = (isWanted) => join(services().filter(({ spec }) => isWanted(spec)));

  return {
    matching,
    named: (namespace, name) => matching((each) => each.name === name && each.namespace === namespace)[0],
    at(address) {
      const owners = services().filter(({ spec, routing }) =>
        [spec.clusterIps, routing.loadBalancer, routing.externalIps].some((each) => each?.includes(address)),
      );
      return join(owners.slice(0, MAX_SHARING_AN_ADDRESS));
    },
    onNodePort: (port) => join(services().filter(({ routing }) => routing.nodePorts?.includes(port)))[0],
    endpointAt(address) {
      for (const { service, endpoints } of slices()) {
        const endpoint = endpoints.find((each) => each.address === address && each.pod);
        if (endpoint) return { namespace: service.slice(0, service.indexOf('/')), endpoint };
      }
      return undefined;
    },
  };
}
