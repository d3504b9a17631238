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
import { backendRef, MAX_RULES, type RuleRecord, ruleOf } from './rules.ts';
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

type HttpRule = {
  matches?: {
    path?: { type?: string; value?: string };
    method?: string;
    headers?: unknown[];
    queryParams?: unknown[];
  }[];
  backendRefs?: (Omit<ParentRef, 'sectionName'> & { weight?: number })[];
};

type HttpRoute = Custom<
  { hostnames?: string[]; parentRefs?: ParentRef[]; rules?: HttpRule[] },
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
  parents: RouteParent[];
  rules: RuleRecord[];
}

export interface RouteParent {
  gateway: string;
  sectionName?: string;
  port?: number;
  conditions: Remark[];
  accepted: boolean;
  /** What its status says where Accepted, or ResolvedRefs, is false. */
  refusal?: string;
  unresolved?: string;
}

/** Leaves out the matches that a plain GET cannot meet. */
function rulesOf(rules: HttpRule[], namespace: string): RuleRecord[] {
  return rules.slice(0, MAX_RULES).flatMap(({ matches, backendRefs }) => {
    const backends = (backendRefs ?? [])
      .filter(({ group, kind = 'Service', weight }) => !group && kind === 'Service' && weight !== 0)
      .flatMap((it) => backendRef(it.namespace ?? namespace, it.name, it.port));
    return (matches?.length ? matches : [{}])
      .filter(
        ({ method = 'GET', headers, queryParams }) => method === 'GET' && !headers?.length && !queryParams?.length,
      )
      .flatMap(({ path }) => ruleOf(path?.value, path?.type === 'Exact', backends));
  });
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
    // A controller may write one entry for each listener, and one that accepts is enough.
    const entries = (status?.parents ?? []).filter(
      ({ parentRef }) => gatewayOf(parentRef) === gateway && parentRef?.sectionName === sectionName,
    );
    const accepting = entries.find(({ conditions }) => trueCondition(conditions, 'Accepted'));
    const reported = (accepting ?? entries[0])?.conditions ?? [];
    const denial = (type: string): string | undefined =>
      falseConditions(reported.filter((it) => it.type === type))[0]?.text;
    const admission = { accepted: !!accepting, refusal: denial('Accepted'), unresolved: denial('ResolvedRefs') };
    return [{ gateway, sectionName, port, conditions: falseConditions(reported), ...admission }];
  });
  if (parents.length === 0) return undefined;
  const hostnames = hostNames([...(spec?.hostnames ?? []), ...externalDnsHosts(metadata)]);
  const rules = rulesOf(spec?.rules ?? [], record.ref.namespace).slice(0, MAX_RULES);
  return { ...record, hostnames, inherits: !spec?.hostnames?.length, parents, rules };
}
