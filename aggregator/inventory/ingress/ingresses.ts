import type { V1Ingress } from '@kubernetes/client-node';
import type { Wire } from '../objects/wire.ts';
import { annotatedIssuer, annotatedRequest, externalDnsHosts, externalDnsTargets } from './annotations.ts';
import { addressesOf, cutObject, hostNames, lastWrite, textOf, wildcardOver } from './objects.ts';
import { belongsToSolver } from './solvers.ts';
import type { ServedHost, SourceRecord } from './source-record.ts';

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
  const coversAll = spec?.tls?.some((it) => !it.hosts?.length);
  const passesThrough = Object.entries(metadata?.annotations ?? {}).some(
    ([key, value]) => key.endsWith('/ssl-passthrough') && value === 'true',
  );
  const names = hostNames([
    ...(spec?.rules ?? []).map((it) => it.host),
    ...secrets.keys(),
    ...externalDnsHosts(metadata),
  ]);
  const hosts = names.map((name): ServedHost => {
    const tlsName = secrets.has(name) ? name : wildcardOver(name);
    const secret = secrets.get(tlsName);
    // cert-manager makes a certificate only for a TLS entry with both hosts and a Secret.
    const wish = choice && secret ? { ...choice, name: tlsName } : undefined;
    const tls = passesThrough ? 'passthrough' : coversAll || secrets.has(tlsName) ? 'terminated' : undefined;
    const asks = request && { ...request, lacksTlsEntry: !secret };
    return { name, addresses, targets, tlsSecret: secret ?? defaultSecret, tls, asks, wish, conditions: [] };
  });
  // Its status holds nothing but addresses.
  return { ...record, writtenAt: Math.max(record.writtenAt, lastWrite(metadata, 'status')), hosts };
}
