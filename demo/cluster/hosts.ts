// What the aggregator would gather from the staged cluster's Ingresses and cert-manager's objects.
import type { HostInfo, HostSource, ObjectRef } from '../../core/cluster/host-info.ts';
import { CREATED_AT, LOAD_BALANCER, SEARCH_DOMAIN } from './layout.ts';

const NAMESPACE = 'default';
/** A private CA, since a public one would refuse the staged addresses, which are all reserved. */
const ACME_SERVER = `https://ca.${SEARCH_DOMAIN}/acme/directory`;
const TOKEN = 'LoqXcYV8q5ONbJQxbmR7SCTNo3tiAXDfowyjxAjEuX0';
const THUMBPRINT = '9jg46WB3rR_AHD-EBXdN7cBkH1WOu0tA3M9fm21mqTI';

export interface HostOptions {
  /** While `challenged`, it has a Challenge that is presented. */
  certificate?: 'issued' | 'challenged';
  ingress?: Partial<HostSource>;
}

function ref(apiVersion: string, kind: string, name: string): ObjectRef {
  return { kind, apiVersion, namespace: NAMESPACE, name, uid: `uid-${kind.toLowerCase()}-${name}` };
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
    sources: [{ ...ref('networking.k8s.io/v1', 'Ingress', label), ...source }],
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
    changedAt: CREATED_AT,
  };
}
