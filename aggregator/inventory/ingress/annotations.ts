// What an object asks of external-dns, cert-manager and Traefik.
import type { IssuerInfo } from '../../../core/cluster/certificate-info.ts';
import type { TraefikRouter } from '../../../core/cluster/host-routing.ts';
import { addressesOf, hostNames, type Metadata, textOf } from './objects.ts';

const EXTERNAL_DNS_PREFIXES = ['external-dns.kubernetes.io/', 'external-dns.alpha.kubernetes.io/'];
const MAX_ROUTER_ITEMS = 8;

export interface IssuerRef {
  name?: string;
  kind?: string;
  group?: string;
}

export type NamedIssuer = Pick<IssuerInfo, 'kind' | 'name' | 'group'>;

/** A wish for a certificate. */
export interface IssuerChoice {
  /** The issuer's key. Unset for cert-manager's default, which only its flags name. */
  issuer?: string;
  /** An issuer's solvers may select by them. */
  labels: Record<string, string>;
}

export function externalDnsHosts(metadata: Metadata | undefined): string[] {
  if (externalDns(metadata, 'ingress-hostname-source').includes('defined-hosts-only')) return [];
  return hostNames(externalDns(metadata, 'hostname'));
}

export function externalDnsTargets(metadata: Metadata | undefined): string[] {
  return addressesOf(externalDns(metadata, 'target'));
}

function externalDns(metadata: Metadata | undefined, name: string): string[] {
  return EXTERNAL_DNS_PREFIXES.flatMap((prefix) => metadata?.annotations?.[prefix + name]?.split(',') ?? []);
}

/** Undefined for an external issuer, whose challenges, if it has any, are not cert-manager's. */
export function issuerChoice(ref: IssuerRef | undefined, metadata: Metadata | undefined): IssuerChoice | undefined {
  if (ref?.group && ref.group !== 'cert-manager.io') return undefined;
  const kind = textOf(ref?.kind) ?? 'Issuer';
  const namespace = kind === 'ClusterIssuer' ? '' : (metadata?.namespace ?? '');
  return { issuer: `${kind}/${namespace}/${textOf(ref?.name)}`, labels: metadata?.labels ?? {} };
}

export function namedIssuer(ref: IssuerRef | undefined): NamedIssuer {
  const group = ref?.group === 'cert-manager.io' ? undefined : textOf(ref?.group);
  return { kind: textOf(ref?.kind) ?? 'Issuer', name: textOf(ref?.name) ?? '', group };
}

/** Undefined where the annotations ask for no certificate. With no issuer, they ask for cert-manager's default. */
export function annotatedRequest(metadata: Metadata | undefined): { issuer?: NamedIssuer } | undefined {
  const read = (name: string): string | undefined => metadata?.annotations?.[`cert-manager.io/${name}`];
  const clusterIssuer = read('cluster-issuer');
  if (clusterIssuer) return { issuer: namedIssuer({ name: clusterIssuer, kind: 'ClusterIssuer' }) };
  // The controller for OpenShift Routes says issuer-name.
  const name = read('issuer') ?? read('issuer-name');
  if (name) return { issuer: namedIssuer({ name, kind: read('issuer-kind'), group: read('issuer-group') }) };
  return metadata?.annotations?.['kubernetes.io/tls-acme'] === 'true' ? {} : undefined;
}

export function annotatedIssuer(metadata: Metadata | undefined): IssuerChoice | undefined {
  const request = annotatedRequest(metadata);
  return request && (request.issuer ? issuerChoice(request.issuer, metadata) : { labels: metadata?.labels ?? {} });
}

export function traefikRouter(metadata: Metadata | undefined): TraefikRouter | undefined {
  const read = (name: string): string[] =>
    (metadata?.annotations?.[`traefik.ingress.kubernetes.io/router.${name}`] ?? '')
      .split(',', MAX_ROUTER_ITEMS)
      .flatMap((item) => textOf(item.trim()) ?? []);
  const router = { entryPoints: read('entrypoints'), middlewares: read('middlewares') };
  return router.entryPoints.length + router.middlewares.length > 0 ? router : undefined;
}
