// What the aggregator would gather from the staged cluster's Ingresses and cert-manager's objects.

import type { CertificateInfo } from '../../core/cluster/certificate-info.ts';
import type { HostInfo, HostSource, ObjectRef } from '../../core/cluster/host-info.ts';
import { validity } from './certificates.ts';
import { CREATED_AT, LOAD_BALANCER, SEARCH_DOMAIN } from './layout.ts';

const NAMESPACE = 'default';
/** A private CA, since a public one would refuse the staged addresses, which are all reserved. */
const ACME_SERVER = `https://ca.${SEARCH_DOMAIN}/acme/directory`;
const TOKEN = 'LoqXcYV8q5ONbJQxbmR7SCTNo3tiAXDfowyjxAjEuX0';
const THUMBPRINT = '9jg46WB3rR_AHD-EBXdN7cBkH1WOu0tA3M9fm21mqTI';
const RULES: HostSource['rules'] = [
  { path: '/', backends: [{ namespace: NAMESPACE, service: 'shop', port: 80, servicePort: 80, state: 'fine' }] },
];

export interface HostOptions {
  /** While `challenged`, it has a Challenge that is presented. */
  certificate?: 'issued' | 'challenged';
  ingress?: Partial<HostSource>;
}

function ref(apiVersion: string, kind: string, name: string): ObjectRef {
  return { kind, apiVersion, namespace: NAMESPACE, name, uid: `uid-${kind.toLowerCase()}-${name}` };
}

/** One that was renewed ten days ago, or a first issuance that began as this process did. */
function certificateOf(secretName: string, state: HostOptions['certificate']): CertificateInfo {
  const common: CertificateInfo = {
    ...ref('cert-manager.io/v1', 'Certificate', secretName),
    secretName,
    createdAt: CREATED_AT,
    coversHost: true,
    failedAttempts: 0,
    issuer: { kind: 'ClusterIssuer', name: 'corp', state: 'ready', type: 'acme', changedAt: CREATED_AT },
    steps: [],
  };
  if (state === 'challenged') {
    const missing = { text: 'DoesNotExist: the Secret does not exist', since: Date.now() };
    return { ...common, ready: { ...missing, holds: false }, issuing: { ...missing, holds: true } };
  }
  const { notBefore, notAfter } = validity(-10, 80);
  const renewalTime = notAfter - (notAfter - notBefore) / 3;
  const ready = { holds: true, text: 'Ready: the certificate is up to date', since: notBefore };
  return { ...common, notBefore, notAfter, renewalTime, issuedAt: notBefore, ready };
}

/** Its objects are named after its first label. */
export function ingressHost(name: string, { certificate = 'issued', ingress }: HostOptions = {}): HostInfo {
  const [label = name] = name.split('.');
  const secretName = `${label}-tls`;
  const source = { addresses: [LOAD_BALANCER.address], targets: [], tlsSecret: secretName, warnings: [], ...ingress };
  const challenge = {
    ...ref('acme.cert-manager.io/v1', 'Challenge', `${secretName}-1`),
    token: TOKEN,
    key: `${TOKEN}.${THUMBPRINT}`,
    presented: true,
    solver: { service: `cm-acme-http-solver-${label}`, readyEndpoints: 1 },
  };
  return {
    name,
    namespace: NAMESPACE,
    sources: [{ ...ref('networking.k8s.io/v1', 'Ingress', label), tls: 'terminated', rules: RULES, ...source }],
    acme: {
      server: ACME_SERVER,
      method: 'HTTP-01',
      certificate: {
        ...ref('cert-manager.io/v1', 'Certificate', secretName),
        secretName,
        ready: certificate === 'issued',
      },
      challenge: certificate === 'challenged' ? challenge : undefined,
    },
    certificate: certificateOf(secretName, certificate),
    changedAt: CREATED_AT,
  };
}
