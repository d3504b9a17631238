import { isDeepStrictEqual } from 'node:util';
import type { V1EndpointSlice, V1Service } from '@kubernetes/client-node';
import { cutSolverMarks, type SolverMarks } from './hosts/solvers.ts';
import type { Endpoint, ServiceInfo } from './inventory.ts';
import { canonical, ipAddresses, nameOf, type Wire, writtenAt } from './wire.ts';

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

export function cutService(service: Wire<V1Service>): ServiceRecord {
  const { metadata, spec } = service;
  return {
    spec: {
      namespace: metadata?.namespace ?? '',
      name: nameOf(service),
      uid: metadata?.uid,
      clusterIps: ipAddresses(spec?.clusterIPs ?? [spec?.clusterIP]),
      externalName: spec?.type === 'ExternalName' ? canonical(spec.externalName ?? '') : undefined,
      ports: cutPorts(spec?.ports),
      selector: spec?.selector ?? {},
    },
    writtenAt: writtenAt(metadata),
    solver: cutSolverMarks(metadata),
  };
}

export function cutSlice(slice: Wire<V1EndpointSlice>): SliceRecord | undefined {
  const service = slice.metadata?.labels?.['kubernetes.io/service-name'];
  if (!service) return undefined;
  const ports = cutPorts(slice.ports);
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

/**
 * Joins Services with their slices, and reuses each of `previous` that has not changed. A change is
 * dated `now`. Without `now`, as for the first listing, the objects' own timestamps date them.
 */
export function joinServices(
  services: ServiceRecord[],
  slices: SliceRecord[],
  previous: ServiceInfo[],
  now: number | undefined,
): ServiceInfo[] {
  const slicesOf = new Map<string, SliceRecord[]>();
  for (const slice of slices) {
    const siblings = slicesOf.get(slice.service);
    if (siblings) siblings.push(slice);
    else slicesOf.set(slice.service, [slice]);
  }
  const before = new Map(previous.map((it) => [keyOf(it), it]));
  return services.map(({ spec, writtenAt }) => {
    const own = slicesOf.get(keyOf(spec)) ?? [];
    const endpoints = mergeEndpoints(own);
    const headless = isHeadless(spec);
    const next: ServiceInfo = {
      ...spec,
      endpoints: headless || servesDns(spec) ? endpoints.sort((a, b) => (a.address < b.address ? -1 : 1)) : [],
      readyEndpoints: endpoints.filter((it) => it.ready).length,
      changedAt: now ?? Math.max(writtenAt, ...(headless ? own.map((it) => it.writtenAt) : [])),
    };
    const old = before.get(keyOf(spec));
    if (!old) return next;
    if (now !== undefined && isDeepStrictEqual(answersOf(old), answersOf(next))) next.changedAt = old.changedAt;
    return isDeepStrictEqual(old, next) ? old : next;
  });
}

/** An endpoint that moves between slices is in both for a moment. */
function mergeEndpoints(slices: SliceRecord[]): Endpoint[] {
  const byAddress = new Map<string, Endpoint>();
  for (const slice of slices) {
    for (const endpoint of slice.endpoints) {
      if (!byAddress.get(endpoint.address)?.ready) byAddress.set(endpoint.address, endpoint);
    }
  }
  return [...byAddress.values()];
}

/** All that the Service's DNS records are made from. */
function answersOf(service: ServiceInfo): unknown[] {
  const backends = isHeadless(service) ? service.endpoints.filter((it) => it.ready) : [];
  return [service.clusterIps, service.externalName, service.ports, backends];
}

function isHeadless(service: ServiceRecord['spec']): boolean {
  return service.clusterIps.length === 0 && service.externalName === undefined;
}

function keyOf(service: ServiceRecord['spec']): string {
  return `${service.namespace}/${service.name}`;
}

function cutPorts(ports: { name?: string; port?: number; protocol?: string }[] | undefined): Endpoint['ports'] {
  return (ports ?? []).flatMap(({ name, port, protocol }) =>
    port ? [{ name: name ?? '', port, protocol: protocol ?? 'TCP' }] : [],
  );
}
