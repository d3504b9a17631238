import { timeOf } from '../objects/wire.ts';
import {
  annotatedIssuer,
  annotatedRequest,
  externalDnsHosts,
  externalDnsTargets,
  type IssuerChoice,
  type NamedIssuer,
} from './annotations.ts';
import {
  addressesOf,
  type Condition,
  type Custom,
  cutObject,
  falseConditions,
  hostName,
  hostNames,
  keyOf,
  type ObjectRecord,
  type Remark,
  textOf,
  trueCondition,
} from './objects.ts';
import { belongsToSolver } from './solvers.ts';

const GROUP = 'gateway.networking.k8s.io';
/** Both are the API's own bounds. */
const MAX_LISTENERS = 64;
const MAX_PARENTS = 32;

type Gateway = Custom<
  {
    listeners?: {
      name?: string;
      hostname?: string;
      port?: number;
      protocol?: string;
      tls?: { mode?: string; certificateRefs?: { name?: string; namespace?: string }[] };
    }[];
  },
  {
    addresses?: { value?: string }[];
    conditions?: Condition[];
    listeners?: { name?: string; conditions?: Condition[] }[];
  }
>;

type ParentRef = {
  group?: string;
  kind?: string;
  namespace?: string;
  name?: string;
  sectionName?: string;
  port?: number;
};

type HttpRoute = Custom<
  { hostnames?: string[]; parentRefs?: ParentRef[] },
  { parents?: { parentRef?: ParentRef; conditions?: Condition[] }[] }
>;

export interface Listener {
  name?: string;
  /** Unset where it takes every name. */
  hostname?: string;
  port?: number;
  takesHttp: boolean;
  tlsSecret?: string;
  tlsNamespace: string;
  endsTls: boolean;
  conditions: Remark[];
}

export interface GatewayRecord extends ObjectRecord {
  listeners: Listener[];
  addresses: string[];
  targets: string[];
  annotatedHosts: string[];
  choice?: IssuerChoice;
  request?: { issuer?: NamedIssuer };
  conditions: Remark[];
}

export interface HttpRouteRecord extends ObjectRecord {
  hostnames: string[];
  /** It names no host, so it takes its listeners'. */
  inherits: boolean;
  parents: { gateway: string; sectionName?: string; port?: number; conditions: Remark[] }[];
}

export function slimGateway(gateway: Gateway): GatewayRecord | undefined {
  const { metadata, spec, status } = gateway;
  const record = cutObject(gateway, 'Gateway', `${GROUP}/v1`);
  if (!record) return undefined;
  const listeners = (spec?.listeners ?? [])
    .slice(0, MAX_LISTENERS)
    .filter((it) => !it.hostname || hostName(it.hostname));
  // Its status is written whenever a route attaches, so only this tells when the addresses came.
  const programmedAt = timeOf(trueCondition(status?.conditions, 'Programmed')?.lastTransitionTime);
  return {
    ...record,
    writtenAt: Math.max(record.writtenAt, programmedAt),
    listeners: listeners.map(({ name, hostname, port, protocol, tls }) => ({
      name: textOf(name),
      hostname: hostName(hostname),
      port,
      takesHttp: protocol === 'HTTP' || protocol === 'HTTPS',
      tlsSecret: tls?.mode === 'Passthrough' ? undefined : textOf(tls?.certificateRefs?.[0]?.name),
      tlsNamespace: textOf(tls?.certificateRefs?.[0]?.namespace) ?? record.ref.namespace,
      endsTls: protocol === 'HTTPS',
      conditions: falseConditions(status?.listeners?.find((it) => it.name === name)?.conditions),
    })),
    addresses: addressesOf((status?.addresses ?? []).map((it) => it.value)),
    targets: externalDnsTargets(metadata),
    annotatedHosts: externalDnsHosts(metadata),
    choice: annotatedIssuer(metadata),
    request: annotatedRequest(metadata),
    conditions: falseConditions(status?.conditions),
  };
}

export function slimHttpRoute(route: HttpRoute): HttpRouteRecord | undefined {
  const { metadata, spec, status } = route;
  const record = cutObject(route, 'HTTPRoute', `${GROUP}/v1`);
  if (!record || belongsToSolver(metadata)) return undefined;
  const gatewayOf = (ref: ParentRef | undefined): string | undefined =>
    (ref?.group ?? GROUP) === GROUP && (ref?.kind ?? 'Gateway') === 'Gateway'
      ? keyOf({ kind: 'Gateway', namespace: ref?.namespace ?? record.ref.namespace, name: ref?.name ?? '' })
      : undefined;
  const parents = (spec?.parentRefs ?? []).slice(0, MAX_PARENTS).flatMap((ref) => {
    const gateway = gatewayOf(ref);
    if (!gateway) return [];
    const { sectionName, port } = ref;
    const reported = status?.parents?.find(
      ({ parentRef }) => gatewayOf(parentRef) === gateway && parentRef?.sectionName === sectionName,
    );
    return [{ gateway, sectionName, port, conditions: falseConditions(reported?.conditions) }];
  });
  if (parents.length === 0) return undefined;
  const hostnames = hostNames([...(spec?.hostnames ?? []), ...externalDnsHosts(metadata)]);
  return { ...record, hostnames, inherits: !spec?.hostnames?.length, parents };
}
