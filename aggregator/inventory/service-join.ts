// Joins Services with their slices. Only those that a change touches are made again.
import { addTo, greatest } from '../../core/basics/collections.ts';
import type { Endpoint, ServiceInfo } from '../../core/cluster/inventory.ts';
import { difference, isSame, keepIfSame } from './objects/unchanged.ts';
import { type ServiceRecord, type SliceRecord, servesDns } from './services.ts';

/**
 * Gives one result for each record, in their order. A change is dated `now`. Without `now`, as for the
 * first listing, the objects' own timestamps date them.
 */
export type ServiceJoin = (records: ServiceRecord[], slices: SliceRecord[], now: number | undefined) => ServiceInfo[];

export function createServiceJoin(): ServiceJoin {
  const recordOf = new Map<string, ServiceRecord>();
  const slicesOf = new Map<string, SliceRecord[]>();
  const infoOf = new Map<ServiceRecord, ServiceInfo>();
  let last = { records: [] as ServiceRecord[], slices: [] as SliceRecord[], infos: [] as ServiceInfo[] };

  return (records, slices, now) => {
    /** With what each was before. */
    const touched = new Map<string, ServiceInfo | undefined>();
    function touch(key: string): string {
      const record = recordOf.get(key);
      if (!touched.has(key)) touched.set(key, record && infoOf.get(record));
      return key;
    }

    const sliceChanges = difference(last.slices, slices);
    const goneSlices = new Set(sliceChanges.gone);
    for (const key of new Set(sliceChanges.gone.map((it) => it.service))) {
      const left = slicesOf.get(touch(key))?.filter((it) => !goneSlices.has(it));
      if (left?.length) slicesOf.set(key, left);
      else slicesOf.delete(key);
    }
    for (const slice of sliceChanges.come) addTo(slicesOf, touch(slice.service), slice);

    const { gone, come } = difference(last.records, records);
    for (const record of gone) {
      recordOf.delete(touch(keyOf(record.spec)));
      infoOf.delete(record);
    }
    for (const record of come) recordOf.set(touch(keyOf(record.spec)), record);

    for (const [key, old] of touched) {
      const record = recordOf.get(key);
      if (record) infoOf.set(record, joinService(record, slicesOf.get(key) ?? [], old, now));
    }
    const infos = records.map((record) => infoOf.get(record) as ServiceInfo);
    last = { records, slices, infos: keepIfSame(last.infos, infos) };
    return last.infos;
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
      headless || servesDns(spec) || keyOf(spec) === 'default/kubernetes'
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

function keyOf(service: ServiceRecord['spec']): string {
  return `${service.namespace}/${service.name}`;
}
