import { cutAgentPod, cutWarning } from '../inventory/agent-pods.ts';
import { cutCorefile, cutDnsCandidate } from '../inventory/dns-pods.ts';
import { cutCertificate, cutChallenge, cutOrder } from '../inventory/hosts/cert-manager.ts';
import { cutHostEvent } from '../inventory/hosts/events.ts';
import { cutGateway, cutHttpRoute } from '../inventory/hosts/gateways.ts';
import { cutIngress } from '../inventory/hosts/ingresses.ts';
import { cutIssuer } from '../inventory/hosts/issuers.ts';
import { cutRoute } from '../inventory/hosts/openshift-routes.ts';
import { cutNode } from '../inventory/nodes.ts';
import { cutService, cutSlice } from '../inventory/services.ts';
import type { Sources } from '../inventory/store.ts';
import { type WatchContext, watch } from './watch.ts';

const AGENT_LABELS = 'app.kubernetes.io/name=whydns,app.kubernetes.io/component in (agent-pod,agent-host)';
const WARNINGS = { fieldSelector: 'type=Warning' };
const MAX_HOST_EVENTS = 10_000;
const GATEWAY_API = '/apis/gateway.networking.k8s.io/v1';
const CERT_MANAGER = '/apis/cert-manager.io/v1';
const ACME = '/apis/acme.cert-manager.io/v1';

/** All that we list and watch. Each needs those two verbs in the manifest's RBAC. */
export function watchSources(namespace: string, dnsNamespace: string, context: WatchContext): Sources {
  const own = `/api/v1/namespaces/${namespace}`;
  const dns = `/api/v1/namespaces/${dnsNamespace}`;
  return {
    nodes: watch({ path: '/api/v1/nodes', cut: cutNode }, context),
    services: watch({ path: '/api/v1/services', gradual: true, cut: cutService }, context),
    slices: watch(
      { path: '/apis/discovery.k8s.io/v1/endpointslices', pageSize: 100, gradual: true, cut: cutSlice },
      context,
    ),
    agents: watch({ path: `${own}/pods`, selectors: { labelSelector: AGENT_LABELS }, cut: cutAgentPod }, context),
    warnings: watch({ path: `${own}/events`, selectors: WARNINGS, cut: cutWarning }, context),
    dnsCandidates: watch({ path: `${dns}/pods`, cut: cutDnsCandidate }, context),
    corefiles: watch({ path: `${dns}/configmaps`, pageSize: 25, cut: cutCorefile }, context),
    ingresses: watch({ path: '/apis/networking.k8s.io/v1/ingresses', gradual: true, cut: cutIngress }, context),
    gateways: watch({ path: `${GATEWAY_API}/gateways`, cut: cutGateway }, context),
    httpRoutes: watch({ path: `${GATEWAY_API}/httproutes`, cut: cutHttpRoute }, context),
    routes: watch({ path: '/apis/route.openshift.io/v1/routes', cut: cutRoute }, context),
    certificates: watch({ path: `${CERT_MANAGER}/certificates`, cut: cutCertificate }, context),
    orders: watch({ path: `${ACME}/orders`, cut: cutOrder }, context),
    challenges: watch({ path: `${ACME}/challenges`, cut: cutChallenge }, context),
    issuers: watch({ path: `${CERT_MANAGER}/issuers`, cut: cutIssuer }, context),
    clusterIssuers: watch({ path: `${CERT_MANAGER}/clusterissuers`, cut: cutIssuer }, context),
    hostEvents: watch(
      { path: '/api/v1/events', selectors: WARNINGS, cut: cutHostEvent },
      { ...context, maxObjects: MAX_HOST_EVENTS },
    ),
  };
}
