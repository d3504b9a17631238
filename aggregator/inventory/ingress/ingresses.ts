import type { V1Ingress, V1IngressBackend } from '@kubernetes/client-node';
import type { Wire } from '../objects/wire.ts';
import {
  annotatedIssuer,
  annotatedRequest,
  externalDnsHosts,
  externalDnsTargets,
  traefikRouter,
} from './annotations.ts';
import { addressesOf, cutObject, hostName, hostNames, lastWrite, textOf, wildcardOver } from './objects.ts';
import { backendRef, type RuleRecord, ruleOf, rulesByHost } from './rules.ts';
import { belongsToSolver } from './solvers.ts';
import type { ServedHost, SourceRecord } from './source-record.ts';

const CONDITIONAL = /\/(canary$|conditions\.|headers\.|methods$|router\.(priority|entrypoints)$)/;
/** The AWS controller reads such a backend from an annotation, and no Service has its name. */
const ACTION_PORT = 'use-annotation';
const ANY_HOST = '*';

function rulesOf({ metadata, spec }: Wire<V1Ingress>): Map<string, RuleRecord[]> {
  function refsOf(backend: Wire<V1IngressBackend> | undefined): RuleRecord['backends'] {
    const { name, port } = backend?.service ?? {};
    return port?.name === ACTION_PORT ? [] : backendRef(metadata?.namespace, name, port?.name || port?.number);
  }
  const fallback = spec?.defaultBackend ? ruleOf('/', false, refsOf(spec.defaultBackend)) : [];
  return rulesByHost(
    (spec?.rules?.length ? spec.rules : [{}]).map(({ host, http }) => [
      host ? hostName(host) : ANY_HOST,
      http?.paths?.flatMap((it) => ruleOf(it.path, it.pathType === 'Exact', refsOf(it.backend))) ?? fallback,
    ]),
  );
}

export function slimIngress(ingress: Wire<V1Ingress>): SourceRecord | undefined {
  const { metadata, spec, status } = ingress;
  const record = cutObject(ingress, 'Ingress', 'networking.k8s.io/v1');
  if (!record || belongsToSolver(metadata)) return undefined;
  const secrets = new Map<string, string | undefined>();
  for (const { hosts, secretName } of spec?.tls ?? []) {
    for (const name of hostNames(hosts ?? [])) secrets.set(name, secrets.get(name) ?? textOf(secretName));
  }
  const defaultSecret = textOf(spec?.tls?.find((it) => !it.hosts?.length)?.secretName);
  const addresses = addressesOf((status?.loadBalancer?.ingress ?? []).flatMap((it) => [it.ip, it.hostname]));
  const targets = externalDnsTargets(metadata);
  const choice = annotatedIssuer(metadata);
  const request = annotatedRequest(metadata);
  const hasEntry = [...secrets.values()].some(Boolean);
  const coversAll = spec?.tls?.some((it) => !it.hosts?.length);
  const passesThrough = Object.entries(metadata?.annotations ?? {}).some(
    ([key, value]) => key.endsWith('/ssl-passthrough') && value === 'true',
  );
  const names = hostNames([
    ...(spec?.rules ?? []).map((it) => it.host),
    ...secrets.keys(),
    ...externalDnsHosts(metadata),
  ]);
  const rules = rulesOf(ingress);
  // An Ingress whose rules name no host serves those of its TLS entries and annotations.
  const anyHostRules = rules.size === 1 ? rules.get(ANY_HOST) : undefined;
  const className = textOf(spec?.ingressClassName ?? metadata?.annotations?.['kubernetes.io/ingress.class']);
  const ingressClass = className ? { name: className, byAnnotation: !spec?.ingressClassName } : undefined;
  const conditional = Object.keys(metadata?.annotations ?? {}).some((key) => CONDITIONAL.test(key));
  const router = traefikRouter(metadata);
  const hosts = names.map((name): ServedHost => {
    const tlsName = secrets.has(name) ? name : wildcardOver(name);
    const secret = secrets.get(tlsName);
    // cert-manager makes a certificate only for a TLS entry with both hosts and a Secret.
    const wish = choice && secret ? { ...choice, name: tlsName } : undefined;
    const routing = { rules: rules.get(name) ?? anyHostRules, ingressClass, conditional, router };
    const tls = passesThrough ? 'passthrough' : coversAll || secrets.has(tlsName) ? 'terminated' : undefined;
    // Where other hosts have their entries, this one was left out on purpose.
    const asks = request && (secret || !hasEntry) ? { ...request, lacksTlsEntry: !secret } : undefined;
    return {
      name,
      addresses,
      targets,
      tlsSecret: secret ?? defaultSecret,
      tls,
      asks,
      wish,
      conditions: [],
      ...routing,
    };
  });
  // Its status holds nothing but addresses.
  return { ...record, writtenAt: Math.max(record.writtenAt, lastWrite(metadata, 'status')), hosts };
}
