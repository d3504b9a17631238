// The state of the Services that hosts lead to. It changes only when one of them breaks or is mended.
import { groupBy } from '../../core/basics/collections.ts';
import type { Backend, BackendRef } from '../../core/cluster/host-routing.ts';
import { backendFault, portMeant } from '../../core/services/backend-fault.ts';
import { hasPort } from '../../core/services/backends.ts';
import { labelOf } from '../../core/services/statement.ts';
import { type Backends, backendKey } from './ingress/routing.ts';
import type { SourceRecord } from './ingress/source-record.ts';
import type { Collection } from './objects/collection.ts';
import { derive, keepIfSame } from './objects/unchanged.ts';
import { factsOf } from './service-directory.ts';
import type { ServiceRecord, SliceRecord } from './services.ts';

function backendRefsOf(sources: SourceRecord[]): Map<string, BackendRef> {
  const refs = sources.flatMap(({ hosts }) => hosts.flatMap(({ rules = [] }) => rules.flatMap((it) => it.backends)));
  return new Map(refs.map((ref) => [backendKey(ref), ref]));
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

function joinBackends(
  refs: Map<string, BackendRef>,
  services: ServiceRecord[],
  slices: SliceRecord[],
  bothListed: boolean,
): Backends {
  if (!bothListed || refs.size === 0) return {};
  const byLabel = new Map(services.map((it) => [labelOf(it.spec), it]));
  const slicesOf = groupBy(slices, (it) => it.service);
  const backends: Backends = {};
  for (const [key, ref] of refs) {
    const label = `${ref.namespace}/${ref.service}`;
    backends[key] = backendOf(ref, byLabel.get(label), slicesOf.get(label) ?? []);
  }
  return backends;
}

/** Gives the same object until a backend of these sources breaks or is mended. */
export function createBackendJoin(
  services: Collection<ServiceRecord>,
  slices: Collection<SliceRecord>,
): (sources: SourceRecord[]) => Backends {
  const refsOf = derive(backendRefsOf);
  const join = derive(joinBackends, keepIfSame);
  return (sources) =>
    join(refsOf(sources), services.items(), slices.items(), services.state().listed && slices.state().listed);
}
