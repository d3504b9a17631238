import type { V1EndpointSlice, V1Service } from '@kubernetes/client-node';
import type { Endpoint, ServiceInfo } from '../../core/cluster/inventory.ts';
import { type SolverMarks, slimSolverMarks } from './ingress/solvers.ts';
import { canonical, ipAddresses, nameOf, type Wire, writtenAt } from './objects/wire.ts';

export interface ServiceRecord {
  spec: Omit<ServiceInfo, 'endpoints' | 'readyEndpoints' | 'changedAt'>;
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
    writtenAt: writtenAt(metadata),
    solver: slimSolverMarks(metadata),
  };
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
