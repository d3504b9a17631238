// Faults of one ingress host. The cluster's own healthy host stays beside it, and must not be blamed.
import type { HostInfo } from '../core/cluster/host-info.ts';
import { validity } from './cluster/certificates.ts';
import { type Conditions, HEALTHY, type WebResponse } from './cluster/conditions.ts';
import { ingressHost } from './cluster/hosts.ts';
import { INVENTORY } from './cluster/inventory.ts';
import { DOMAIN, LOAD_BALANCER } from './cluster/layout.ts';
import type { Fault } from './faults.ts';
import type { Expected } from './verdict.ts';

export const NEW_HOST = `app.${DOMAIN}`;
const UNREGISTERED_HOST = 'my-app-staging.dev';

function withHost(host: HostInfo): Partial<Conditions> {
  return { inventory: { ...INVENTORY, hosts: [...INVENTORY.hosts, host] } };
}

/** A Challenge that has all it needs to pass. */
export const ISSUING: Partial<Conditions> = {
  ...withHost(ingressHost(NEW_HOST, { certificate: 'challenged' })),
  records: { ...HEALTHY.records, [NEW_HOST]: LOAD_BALANCER.address },
};

function newHostGives(respond: (url: URL) => WebResponse): Partial<Conditions> {
  return {
    ...ISSUING,
    web: (url, inventory) => (url.hostname === NEW_HOST ? respond(url) : HEALTHY.web(url, inventory)),
  };
}

const toHttps = ({ host, pathname }: URL): WebResponse => ({ status: 301, location: `https://${host}${pathname}` });
const blames = (code: string, host: string = NEW_HOST): Expected[] => [{ code, severity: 'warning', names: [host] }];

export const HOST_FAULTS = {
  'domain-unregistered': {
    story: `An Ingress asks for a certificate for ${UNREGISTERED_HOST}, which nobody has registered.`,
    change: withHost(ingressHost(UNREGISTERED_HOST, { certificate: 'challenged' })),
    expected: blames('domain-not-registered', UNREGISTERED_HOST),
  },
  'record-missing': {
    story: `An Ingress asks for a certificate for ${NEW_HOST}, and nobody has made its record.`,
    change: { ...ISSUING, records: HEALTHY.records },
    expected: blames('host-record-missing'),
  },
  'denial-cached': {
    story: `The record of ${NEW_HOST} is made after the upstream resolver has cached that there is none.`,
    change: { ...ISSUING, cachedDenials: [NEW_HOST] },
    expected: blames('host-record-negative-cached'),
  },
  'empty-secret-deadlock': {
    story: `The TLS Secret of ${NEW_HOST} is empty, and the controller makes no load balancer for its Ingress.`,
    change: withHost(
      ingressHost(NEW_HOST, {
        certificate: 'challenged',
        ingress: {
          addresses: [],
          warnings: [
            'Sync: Error during sync: Cert creation failures - k8s-ssl-5f2a91c07d3e84b6-e3b0c44298fc1c14 Error: A certificate must be specified for SSL certificate creation.',
          ],
        },
      }),
    ),
    expected: blames('ingress-no-address'),
  },
  'redirect-away': {
    story: `A load balancer redirects all of ${NEW_HOST} to HTTPS, where nothing leads to the solver.`,
    change: newHostGives((url) => (url.protocol === 'http:' ? toHttps(url) : { status: 404 })),
    expected: blames('acme-redirect-broken'),
  },
  'redirect-loop': {
    story: `A load balancer ends TLS for ${NEW_HOST}, and the ingress behind it redirects to HTTPS once more.`,
    change: newHostGives(toHttps),
    expected: blames('acme-redirect-broken'),
  },
  'certificate-not-reloaded': {
    story: `The certificate of ${NEW_HOST} is renewed, and the controller still serves the old one, which has expired.`,
    change: {
      ...ISSUING,
      ...withHost(ingressHost(NEW_HOST)),
      served: (name, inventory) =>
        name === NEW_HOST ? { name, ...validity(-92, -2) } : HEALTHY.served(name, inventory),
    },
    expected: blames('certificate-served-wrong'),
  },
} satisfies Record<string, Fault>;
