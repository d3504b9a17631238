import { greatest } from '../../../core/basics/collections.ts';
import type { Unadmitted } from '../../../core/cluster/host-routing.ts';
import { timeOf } from '../objects/wire.ts';
import { annotatedIssuer, externalDnsHosts, externalDnsTargets } from './annotations.ts';
import {
  addressesOf,
  type Condition,
  type Custom,
  cutObject,
  falseConditions,
  hostName,
  hostNames,
  textOf,
  trueCondition,
} from './objects.ts';
import { backendRef, ruleOf } from './rules.ts';
import { belongsToSolver } from './solvers.ts';
import type { ServedHost, SourceRecord } from './source-record.ts';

const MAX_ROUTERS = 32;

type RouteTarget = { kind?: string; name?: string; weight?: number };

type Route = Custom<
  {
    host?: string;
    path?: string;
    to?: RouteTarget;
    alternateBackends?: RouteTarget[];
    tls?: { termination?: string; insecureEdgeTerminationPolicy?: string; externalCertificate?: { name?: string } };
  },
  { ingress?: { host?: string; routerCanonicalHostname?: string; conditions?: Condition[] }[] }
>;

export function slimRoute(route: Route): SourceRecord | undefined {
  const { metadata, spec, status } = route;
  const record = cutObject(route, 'Route', 'route.openshift.io/v1');
  if (!record || belongsToSolver(metadata)) return undefined;
  const routers = (status?.ingress ?? []).slice(0, MAX_ROUTERS).map((it) => ({
    host: hostName(it.host ?? spec?.host),
    address: it.routerCanonicalHostname,
    admitted: trueCondition(it.conditions, 'Admitted'),
    conditions: falseConditions(it.conditions),
  }));
  // With spec.subdomain, only the routers know the whole name.
  const own = hostNames(spec?.host ? [spec.host] : routers.map((it) => it.host));
  const choice = annotatedIssuer(metadata);
  const targets = externalDnsTargets(metadata);
  const tls = spec?.tls;
  // A Route's port is that of the pods, which the Service need not list.
  const backends = [spec?.to, ...(spec?.alternateBackends ?? [])].flatMap((it) =>
    it?.weight === 0 ? [] : backendRef(record.ref.namespace, it?.name, undefined),
  );
  const rules = ruleOf(spec?.path, false, backends);
  const hosts = hostNames([...own, ...externalDnsHosts(metadata)]).map((name): ServedHost => {
    const isOwn = own.includes(name);
    const serving = isOwn ? routers.filter((it) => it.host === name) : routers;
    const said = serving.flatMap((it) => it.conditions)[0]?.text;
    const doubt: Unadmitted = said ? { why: 'refused', said } : { why: 'no-status' };
    return {
      name,
      unadmitted: isOwn && !serving.some((it) => it.admitted) ? doubt : undefined,
      rules: isOwn ? rules : undefined,
      addresses: addressesOf(serving.filter((it) => it.admitted).map((it) => it.address)),
      targets,
      tlsSecret: textOf(tls?.externalCertificate?.name),
      tls: tls && (tls.termination === 'passthrough' ? 'passthrough' : 'terminated'),
      tlsMode: tls && [textOf(tls.termination), textOf(tls.insecureEdgeTerminationPolicy)].join(),
      wish: choice && isOwn ? { ...choice, name } : undefined,
      conditions: serving.flatMap((it) => it.conditions),
    };
  });
  const admissions = routers.map((it) => timeOf(it.admitted?.lastTransitionTime));
  return { ...record, writtenAt: greatest([record.writtenAt, ...admissions]), hosts };
}
