// Joins Services with their slices. Only those that a change touches are made again.
import { greatest } from '../../core/basics/collections.ts';
import type { Endpoint, ServiceInfo } from '../../core/cluster/inventory.ts';
import { labelOf } from '../../core/services/statement.ts';
import { isSame, keepIfSame } from './objects/unchanged.ts';
import { createServiceIndex } from './service-index.ts';
import { type ServiceRecord, type SliceRecord, servesDns } from './services.ts';

/**
 * Gives one result for each record, in their order. A change is dated `now`. Without `now`, as for the
 * first listing, the objects' own timestamps date them.
 */
export type ServiceJoin = (records: ServiceRecord[], slices: SliceRecord[], now: number | undefined) => ServiceInfo[];

export function createServiceJoin(): ServiceJoin {
  const index = createServiceIndex();
  const infoOf = new Map<ServiceRecord, ServiceInfo>();
  let infos: ServiceInfo[] = [];

  return (records, slices, now) => {
    for (const [label, before] of index.update(records, slices)) {
      const old = before && infoOf.get(before);
      if (before) infoOf.delete(before);
      const record = index.recordOf(label);
      if (record) infoOf.set(record, joinService(record, index.slicesOf(label), old, now));
    }
    infos = keepIfSame(
      infos,
      records.map((record) => infoOf.get(record) as ServiceInfo),
    );
    return infos;
  };
}

function joinService(
  { spec, writtenAt }: ServiceRecord,
  slices: SliceRecord[],
  old: ServiceInfo | undefined,
  now: number | undefined,
): ServiceInfo {
  const endpoints = mergeEndpoints(slices);
  const headless = isHeadless(spec);
  // Field by field, as a spread with more fields after it is many times slower.
  const next: ServiceInfo = {
    namespace: spec.namespace,
    name: spec.name,
    uid: spec.uid,
    clusterIps: spec.clusterIps,
    externalName: spec.externalName,
    ports: spec.ports,
    selector: spec.selector,
    endpoints:
      headless || servesDns(spec) || labelOf(spec) === 'default/kubernetes'
        ? endpoints.sort((a, b) => (a.address < b.address ? -1 : 1))
        : [],
    readyEndpoints: endpoints.reduce((count, it) => count + Number(it.ready), 0),
    changedAt: now ?? (headless ? greatest([writtenAt, ...slices.map((it) => it.writtenAt)]) : writtenAt),
    backendsChangedAt: old?.backendsChangedAt,
  };
  if (old && old.readyEndpoints !== next.readyEndpoints) next.backendsChangedAt = now;
  if (old && now !== undefined && isSame(answersOf(old), answersOf(next))) next.changedAt = old.changedAt;
  return keepIfSame(old, next);
}

/** An endpoint that moves between slices is in both for a moment. */
export function mergeEndpoints(slices: SliceRecord[]): Endpoint[] {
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
