// The state of the Services that hosts lead to. It changes only when one of them breaks or is mended.
import { addTo } from '../../core/basics/collections.ts';
import type { Backend, BackendRef } from '../../core/cluster/host-routing.ts';
import { backendFault, portMeant } from '../../core/services/backend-fault.ts';
import { hasPort } from '../../core/services/backends.ts';
import { type Backends, backendKey } from './ingress/routing.ts';
import type { SourceRecord } from './ingress/source-record.ts';
import type { Collection } from './objects/collection.ts';
import { derive, keepIfSame } from './objects/unchanged.ts';
import { factsOf } from './service-directory.ts';
import { createServiceIndex } from './service-index.ts';
import type { ServiceRecord, SliceRecord } from './services.ts';

/** By the `namespace/name` of their Service. */
function backendRefsOf(sources: SourceRecord[]): Map<string, BackendRef[]> {
  const refs = new Map<string, BackendRef[]>();
  for (const { hosts } of sources)
    for (const { rules = [] } of hosts)
      for (const { backends } of rules) for (const ref of backends) addTo(refs, `${ref.namespace}/${ref.service}`, ref);
  return refs;
}

function backendOf(ref: BackendRef, record: ServiceRecord | undefined, slices: SliceRecord[]): Backend {
  if (!record) return { ...ref, state: backendFault(ref, undefined) };
  const { ports, externalName } = record.spec;
  const port = ref.port === undefined ? ports[0] : portMeant(ports, ref);
  const servicePort = (port ?? ports[0])?.port;
  if (externalName !== undefined) return { ...ref, servicePort: port?.port };
  // Nearly all are fine, and that shows without putting their facts together.
  const isReady = port && slices.some(({ endpoints }) => endpoints.some((it) => it.ready && hasPort(it, port)));
  return { ...ref, servicePort, state: (!isReady && backendFault(ref, factsOf(record, slices))) || 'fine' };
}

/** Gives the same map until a backend of these sources breaks or is mended, and keeps the backends that stay as they are. */
export function createBackendJoin(
  services: Collection<ServiceRecord>,
  slices: Collection<SliceRecord>,
): (sources: SourceRecord[]) => Backends {
  const refsOf = derive(backendRefsOf);
  const index = createServiceIndex();
  let joinedRefs: Map<string, BackendRef[]> | undefined;
  let backends: Backends = new Map();

  const join = derive(
    (refs: Map<string, BackendRef[]>, records: ServiceRecord[], sliceRecords: SliceRecord[], bothListed: boolean) => {
      const touched = index.update(records, sliceRecords);
      if (!bothListed) return backends;
      const isWhole = refs !== joinedRefs;
      joinedRefs = refs;
      const found = new Map<string, Backend>();
      for (const label of (isWhole ? refs : touched).keys()) {
        for (const ref of refs.get(label) ?? []) {
          const key = backendKey(ref);
          if (found.has(key)) continue;
          found.set(key, keepIfSame(backends.get(key), backendOf(ref, index.recordOf(label), index.slicesOf(label))));
        }
      }
      const hasChanged = [...found].some(([key, backend]) => backends.get(key) !== backend);
      if (isWhole && (hasChanged || found.size !== backends.size)) backends = found;
      else if (hasChanged) backends = new Map([...backends, ...found]);
      return backends;
    },
  );
  return (sources) =>
    join(refsOf(sources), services.items(), slices.items(), services.state().listed && slices.state().listed);
}
