import { slimAgentPod, slimWarning } from '../inventory/agent-pods.ts';
import { slimCorefile, slimDnsCandidate } from '../inventory/dns-pods.ts';
import { slimCertificate, slimChallenge, slimOrder, slimRequest } from '../inventory/ingress/cert-manager.ts';
import { slimHostEvent } from '../inventory/ingress/events.ts';
import { slimGateway, slimHttpRoute } from '../inventory/ingress/gateways.ts';
import { slimIngressClass } from '../inventory/ingress/ingress-classes.ts';
import { slimIngress } from '../inventory/ingress/ingresses.ts';
import { slimIssuer } from '../inventory/ingress/issuers.ts';
import { slimRoute } from '../inventory/ingress/openshift-routes.ts';
import { slimNodeAmong } from '../inventory/nodes.ts';
import { unread } from '../inventory/objects/collection.ts';
import { slimPolicy } from '../inventory/policies.ts';
import { slimService, slimSlice } from '../inventory/services.ts';
import { SANDBOX_FAILED, slimSetupEvent } from '../inventory/setup-failures.ts';
import type { Sources } from '../inventory/store.ts';
import { slimApiService, slimWebhooks } from '../inventory/webhooks.ts';
import { watchNetwork } from './network-sources.ts';
import { type WatchContext, watch } from './watch.ts';

const AGENT_LABELS = 'app.kubernetes.io/name=whydns,app.kubernetes.io/component in (agent-pod,agent-host)';
const WARNINGS = { fieldSelector: 'type=Warning' };
const MAX_HOST_EVENTS = 10_000;
const MAX_SETUP_EVENTS = 10_000;
const MAX_POLICIES = 100;
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
const GATEWAY_API = '/apis/gateway.networking.k8s.io/v1';
const CERT_MANAGER = '/apis/cert-manager.io/v1';
const ACME = '/apis/acme.cert-manager.io/v1';

/** All that we list and watch. Each needs those two verbs in the manifest's RBAC. With no `dnsNamespace`, cluster DNS's is left alone. */
export function watchSources(
  namespace: string,
  dnsNamespace: string | undefined,
  { onlyNodes, ...context }: WatchContext & { onlyNodes?: string[] },
  networkNamespace?: string,
): Sources {
  const own = `/api/v1/namespaces/${namespace}`;
  const dns = `/api/v1/namespaces/${dnsNamespace}`;
  const dnsCandidates: Sources['dnsCandidates'] = dnsNamespace
    ? watch({ path: `${dns}/pods`, slim: slimDnsCandidate }, context)
    : unread();
  return {
    nodes: watch({ path: '/api/v1/nodes', slim: slimNodeAmong(onlyNodes) }, context),
    services: watch({ path: '/api/v1/services', gradual: true, slim: slimService }, context),
    slices: watch(
      { path: '/apis/discovery.k8s.io/v1/endpointslices', pageSize: 100, gradual: true, slim: slimSlice },
      context,
    ),
    agents: watch({ path: `${own}/pods`, selectors: { labelSelector: AGENT_LABELS }, slim: slimAgentPod }, context),
    warnings: watch({ path: `${own}/events`, selectors: WARNINGS, slim: slimWarning }, context),
    setupEvents: watch(
      { path: '/api/v1/events', selectors: { fieldSelector: `reason=${SANDBOX_FAILED}` }, slim: slimSetupEvent },
      { ...context, maxObjects: MAX_SETUP_EVENTS },
    ),
    dnsCandidates,
    network: dnsNamespace
      ? watchNetwork({ namespace: dnsNamespace, pods: dnsCandidates }, networkNamespace, context)
      : undefined,
    corefiles: dnsNamespace
      ? watch({ path: `${dns}/configmaps`, pageSize: 25, slim: slimCorefile }, context)
      : unread(),
    policies: watch(
      { path: `/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies`, slim: slimPolicy },
      { ...context, maxObjects: MAX_POLICIES },
    ),
    validating: watch(
      {
        path: `${ADMISSION}/validatingwebhookconfigurations`,
        pageSize: 25,
        slim: slimWebhooks('ValidatingWebhookConfiguration'),
      },
      context,
    ),
    mutating: watch(
      {
        path: `${ADMISSION}/mutatingwebhookconfigurations`,
        pageSize: 25,
        slim: slimWebhooks('MutatingWebhookConfiguration'),
      },
      context,
    ),
    apiServices: watch({ path: '/apis/apiregistration.k8s.io/v1/apiservices', slim: slimApiService }, context),
    ingresses: watch({ path: '/apis/networking.k8s.io/v1/ingresses', gradual: true, slim: slimIngress }, context),
    ingressClasses: watch({ path: '/apis/networking.k8s.io/v1/ingressclasses', slim: slimIngressClass }, context),
    gateways: watch({ path: `${GATEWAY_API}/gateways`, slim: slimGateway }, context),
    httpRoutes: watch({ path: `${GATEWAY_API}/httproutes`, slim: slimHttpRoute }, context),
    routes: watch({ path: '/apis/route.openshift.io/v1/routes', slim: slimRoute }, context),
    certificates: watch({ path: `${CERT_MANAGER}/certificates`, slim: slimCertificate }, context),
    requests: watch({ path: `${CERT_MANAGER}/certificaterequests`, pageSize: 100, slim: slimRequest }, context),
    orders: watch({ path: `${ACME}/orders`, slim: slimOrder }, context),
    challenges: watch({ path: `${ACME}/challenges`, slim: slimChallenge }, context),
    issuers: watch({ path: `${CERT_MANAGER}/issuers`, slim: slimIssuer }, context),
    clusterIssuers: watch({ path: `${CERT_MANAGER}/clusterissuers`, slim: slimIssuer }, context),
    hostEvents: watch(
      { path: '/api/v1/events', selectors: WARNINGS, slim: slimHostEvent },
      { ...context, maxObjects: MAX_HOST_EVENTS },
    ),
  };
}
