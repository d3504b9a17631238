import type { V1EndpointConditions, V1EndpointSlice, V1Service } from '@kubernetes/client-node';
import type { Endpoint, ServiceInfo } from '../../core/cluster/inventory.ts';
import type { ServiceFacts } from '../../core/services/facts.ts';
import { type SolverMarks, slimSolverMarks } from './ingress/solvers.ts';
import { canonical, ipAddresses, nameOf, type Wire, writtenAt } from './objects/wire.ts';

/** What only the directory hands out. A list that most Services lack is left unset, to save memory. */
interface Routing {
  type: ServiceFacts['type'];
  /** Both are in the order of the Service's ports. */
  targetPorts: (number | string | undefined)[];
  nodePorts?: (number | undefined)[];
  localInside: boolean;
  localOutside: boolean;
  publishesNotReady: boolean;
  loadBalancer?: string[];
  externalIps?: string[];
}

export interface ServiceRecord {
  spec: Omit<ServiceInfo, 'endpoints' | 'readyEndpoints' | 'changedAt'>;
  routing: Routing;
  writtenAt: number;
  /** Set where it may be one of cert-manager's solvers. */
  solver?: SolverMarks;
}

export interface SliceRecord {
  /** `namespace/name` of its Service. */
  service: string;
  endpoints: Endpoint[];
  writtenAt: number;
}

export function slimService(service: Wire<V1Service>): ServiceRecord {
  const { metadata, spec } = service;
  return {
    spec: {
      namespace: metadata?.namespace ?? '',
      name: nameOf(service),
      uid: metadata?.uid,
      clusterIps: ipAddresses(spec?.clusterIPs ?? [spec?.clusterIP]),
      externalName: spec?.type === 'ExternalName' ? canonical(spec.externalName ?? '') : undefined,
      ports: slimPorts(spec?.ports),
      selector: spec?.selector ?? {},
    },
    routing: slimRouting(service),
    writtenAt: writtenAt(metadata),
    solver: slimSolverMarks(metadata),
  };
}

function slimRouting({ spec, status }: Wire<V1Service>): Routing {
  const ports = (spec?.ports ?? []).filter(({ port }) => port);
  return {
    type: (spec?.type ?? 'ClusterIP') as Routing['type'],
    targetPorts: ports.map(({ targetPort }) => targetPort),
    nodePorts: ports.some(({ nodePort }) => nodePort) ? ports.map(({ nodePort }) => nodePort) : undefined,
    localInside: spec?.internalTrafficPolicy === 'Local',
    localOutside: spec?.externalTrafficPolicy === 'Local',
    publishesNotReady: spec?.publishNotReadyAddresses === true,
    loadBalancer: status?.loadBalancer?.ingress?.map(({ ip, hostname }) => canonical(ip ?? hostname ?? '')),
    externalIps: spec?.externalIPs && ipAddresses(spec.externalIPs),
  };
}

function terminationOf({ terminating, serving }: V1EndpointConditions = {}): Endpoint['terminating'] {
  if (!terminating) return undefined;
  return serving === false ? 'stopped' : 'serving';
}

export function slimSlice(slice: Wire<V1EndpointSlice>): SliceRecord | undefined {
  const service = slice.metadata?.labels?.['kubernetes.io/service-name'];
  if (!service) return undefined;
  const ports = slimPorts(slice.ports);
  return {
    service: `${slice.metadata?.namespace}/${service}`,
    endpoints: (slice.endpoints ?? []).flatMap((endpoint) =>
      // Only the first address has meaning, and a missing `ready` means true.
      ipAddresses([endpoint.addresses[0]]).map((address) => ({
        address,
        ready: endpoint.conditions?.ready !== false,
        node: endpoint.nodeName,
        pod: endpoint.targetRef?.kind === 'Pod' ? endpoint.targetRef.name : undefined,
        hostname: endpoint.hostname,
        terminating: terminationOf(endpoint.conditions),
        ports,
      })),
    ),
    writtenAt: writtenAt(slice.metadata),
  };
}

export function servesDns(service: Pick<ServiceInfo, 'ports'>): boolean {
  return service.ports.some((it) => it.port === 53);
}

function slimPorts(ports: { name?: string; port?: number; protocol?: string }[] | undefined): Endpoint['ports'] {
  return (ports ?? []).flatMap(({ name, port, protocol }) =>
    port ? [{ name: name ?? '', port, protocol: protocol ?? 'TCP' }] : [],
  );
}
