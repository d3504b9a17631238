// All that the API says of one Service. The inventory holds less, because it holds every Service and is stored.
import type { Endpoint } from '../cluster/inventory.ts';

export interface ServicePortFacts {
  /** Empty where it has none. An endpoint gives the pod's port under the same name. */
  name: string;
  port: number;
  protocol: string;
  /** A number, or the name of a container's port. */
  targetPort: number | string;
  nodePort?: number;
}

export type TrafficPolicy = 'Cluster' | 'Local';

export interface ServiceFacts {
  namespace: string;
  name: string;
  uid?: string;
  type: 'ClusterIP' | 'NodePort' | 'LoadBalancer' | 'ExternalName';
  /** Empty for a headless or ExternalName Service. */
  clusterIps: string[];
  externalName?: string;
  /** Empty where it has none. */
  selector: Record<string, string>;
  ports: ServicePortFacts[];
  internalTrafficPolicy: TrafficPolicy;
  externalTrafficPolicy: TrafficPolicy;
  /** The addresses and names in its status. */
  loadBalancer: string[];
  externalIps: string[];
  /** Then its slices call every pod ready. */
  publishNotReadyAddresses: boolean;
  /** All of them, by address. A pod of a dual-stack Service has one in each family. */
  endpoints: Endpoint[];
}

/** Each call reads the latest objects, and walks all Services and slices once. */
export interface ServiceDirectory {
  named(namespace: string, name: string): ServiceFacts | undefined;
  matching(isWanted: (service: Pick<ServiceFacts, 'namespace' | 'name'>) => boolean): ServiceFacts[];
  /** The Services with this cluster, external or load balancer address. Several may share one of the last two. */
  at(address: string): ServiceFacts[];
  onNodePort(port: number): ServiceFacts | undefined;
  /** Of any Service. It tells which pod has that address, and on which node. */
  endpointAt(address: string): { namespace: string; endpoint: Endpoint } | undefined;
}
