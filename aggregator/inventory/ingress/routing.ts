// What the objects say of whether a controller takes a source, and of where it leads.
import { memoized } from '../../../core/basics/collections.ts';
import type { Backend, BackendRef, HostRouting, Unadmitted } from '../../../core/cluster/host-routing.ts';
import { nameObject } from '../../../core/ingress/describe.ts';
import type { IngressClassRecord } from './ingress-classes.ts';
import type { Serving } from './source-record.ts';

const MAX_CLASSES_NAMED = 8;
/** F5's NGINX controller gives a host to one object, and says so in an Event on the others. */
const ALL_HOSTS_TAKEN = /all hosts are taken by other resources/i;

export type Backends = ReadonlyMap<string, Backend>;

export const backendKey = memoized(({ namespace, service, port }: BackendRef) => `${namespace}/${service}:${port}`);

export interface RoutingBackground {
  /** Unset where they cannot be read. */
  classes?: IngressClassRecord[];
  backends: Backends;
}

function classDoubt({ host }: Serving, all: IngressClassRecord[]): Unadmitted | undefined {
  const { name, byAnnotation } = host.ingressClass ?? {};
  if (all.some((it) => it.name === name)) return undefined;
  const classes = all.map((it) => it.name).sort();
  classes.splice(MAX_CLASSES_NAMED);
  if (name) return { why: 'unknown-class', classes, name, byAnnotation: byAnnotation === true };
  return { why: 'no-class', classes, defaultClass: all.find((it) => it.isDefault)?.name };
}

/** Controllers merge the paths of one host. Of two teams that claim the same path, only one is served. */
function pathClash({ source, host }: Serving, rivals: Serving[]): Unadmitted | undefined {
  for (const rival of rivals) {
    const sameWayIn = host.addresses.length === 0 || host.addresses.some((it) => rival.host.addresses.includes(it));
    const isOtherTeam = rival.source.ref.namespace !== source.ref.namespace;
    if (!sameWayIn || !isOtherTeam || host.conditional || rival.host.conditional) continue;
    const clash = host.rules?.find(({ path, exact }) =>
      rival.host.rules?.some((it) => it.path === path && it.exact === exact),
    );
    if (clash) return { why: 'host-taken', holder: nameObject(rival.source.ref), path: clash.path };
  }
  return undefined;
}

function ingressDoubt(
  serving: Serving,
  older: Serving[],
  warnings: string[],
  classes: IngressClassRecord[] | undefined,
): Unadmitted | undefined {
  const { name, addresses, ingressClass } = serving.host;
  const rivals = older.filter(
    ({ source, host }) =>
      source.ref.kind === 'Ingress' && host.addresses.length > 0 && host.ingressClass?.name === ingressClass?.name,
  );
  const holder = rivals[0] && nameObject(rivals[0].source.ref);
  // An Event outlives its fault by up to an hour, so the objects must still bear it out.
  const said = warnings.find((text) =>
    ALL_HOSTS_TAKEN.test(text) ? addresses.length === 0 : holder && text.includes(`host ${name} is taken`),
  );
  if (said) return { why: 'host-taken', holder, said };
  const shared: Unadmitted | undefined = holder && addresses.length === 0 ? { why: 'host-shared', holder } : undefined;
  return pathClash(serving, rivals) ?? (classes && classDoubt(serving, classes)) ?? shared;
}

/** Whether `routingOf` makes the same of this source in both. */
export function isSameRouting({ host }: Serving, a: RoutingBackground, b: RoutingBackground): boolean {
  if (a === b) return true;
  const isSameBackend = (key: string): boolean => a.backends.get(key) === b.backends.get(key);
  return (
    a.classes === b.classes && (host.rules ?? []).every(({ backends }) => backends.map(backendKey).every(isSameBackend))
  );
}

/** `older` are the sources of the same host that were made before this one. */
export function routingOf(
  serving: Serving,
  older: Serving[],
  warnings: string[],
  { classes, backends }: RoutingBackground,
): HostRouting {
  const { source, host } = serving;
  const { unresolved, ingressClass, router } = host;
  const isRoutingIngress = source.ref.kind === 'Ingress' && host.rules !== undefined;
  return {
    unadmitted: isRoutingIngress ? ingressDoubt(serving, older, warnings, classes) : host.unadmitted,
    controller: ingressClass && classes?.find((it) => it.name === ingressClass.name)?.controller,
    rules: host.rules?.map((rule) => ({
      ...rule,
      backends: rule.backends.map((it) => backends.get(backendKey(it)) ?? it),
    })),
    unresolved,
    router,
  };
}
