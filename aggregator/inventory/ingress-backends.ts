// The state of the Services that hosts lead to. It changes only when one of them breaks or is mended.
import { addTo, memoized } from '../../core/basics/collections.ts';
import type { Backend, BackendRef } from '../../core/cluster/host-routing.ts';
import { backendFault, portMeant } from '../../core/services/backend-fault.ts';
import { hasPort } from '../../core/services/backends.ts';
import { type Backends, backendKey } from './ingress/routing.ts';
import type { SourceRecord } from './ingress/source-record.ts';
import type { Collection } from './objects/collection.ts';
import { derive, isSame } from './objects/unchanged.ts';
import { factsOf } from './service-directory.ts';
import { createServiceIndex } from './service-index.ts';
import type { ServiceRecord, SliceRecord } from './services.ts';

// All at once, the first join of thousands would make every host anew in one turn of the event loop.
const NEW_SERVICES_PER_JOIN = 400;

const serviceOf = memoized(({ namespace, service }: BackendRef) => `${namespace}/${service}`);

/** By the `namespace/name` of their Service. */
function backendRefsOf(sources: SourceRecord[]): Map<string, BackendRef[]> {
  const refs = new Map<string, BackendRef[]>();
  for (const { hosts } of sources)
    for (const { rules = [] } of hosts)
      for (const { backends } of rules) for (const ref of backends) addTo(refs, serviceOf(ref), ref);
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
  let refs = new Map<string, BackendRef[]>();
  let backends: Backends = new Map();
  let waiting: string[] = [];

  function follow(next: Map<string, BackendRef[]>): void {
    refs = next;
    const kept = new Map<string, Backend>();
    const unjoined = new Set<string>();
    for (const [label, all] of refs) {
      for (const key of all.map(backendKey)) {
        const backend = backends.get(key);
        if (backend) kept.set(key, backend);
        else unjoined.add(label);
      }
    }
    if (kept.size < backends.size) backends = kept;
    waiting = [...unjoined];
  }

  return (sources) => {
    const touched = index.update(services.items(), slices.items());
    if (!services.state().listed || !slices.state().listed) return backends;
    if (refsOf(sources) !== refs) follow(refsOf(sources));
    const changed = new Map<string, Backend>();
    for (const label of [...touched.keys(), ...waiting.splice(0, NEW_SERVICES_PER_JOIN)]) {
      for (const ref of refs.get(label) ?? []) {
        const backend = backendOf(ref, index.recordOf(label), index.slicesOf(label));
        if (!isSame(backends.get(backendKey(ref)), backend)) changed.set(backendKey(ref), backend);
      }
    }
    if (changed.size > 0) backends = new Map([...backends, ...changed]);
    return backends;
  };
}
