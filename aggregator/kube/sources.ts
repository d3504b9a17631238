import { cutAgentPod, cutWarning } from '../inventory/agent-pods.ts';
import { cutCorefile, cutDnsCandidate } from '../inventory/dns-pods.ts';
import { cutNode } from '../inventory/nodes.ts';
import { cutService, cutSlice } from '../inventory/services.ts';
import type { Sources } from '../inventory/store.ts';
import { type WatchContext, watch } from './watch.ts';

const AGENT_LABELS = 'app.kubernetes.io/name=whydns,app.kubernetes.io/component in (agent-pod,agent-host)';

/** All that we list and watch. Each needs those two verbs in the manifest's RBAC. */
export function watchSources(namespace: string, dnsNamespace: string, context: WatchContext): Sources {
  const own = `/api/v1/namespaces/${namespace}`;
  const dns = `/api/v1/namespaces/${dnsNamespace}`;
  return {
    nodes: watch({ path: '/api/v1/nodes', cut: cutNode }, context),
    services: watch({ path: '/api/v1/services', cut: cutService }, context),
    slices: watch({ path: '/apis/discovery.k8s.io/v1/endpointslices', pageSize: 100, cut: cutSlice }, context),
    agents: watch({ path: `${own}/pods`, selectors: { labelSelector: AGENT_LABELS }, cut: cutAgentPod }, context),
    warnings: watch({ path: `${own}/events`, selectors: { fieldSelector: 'type=Warning' }, cut: cutWarning }, context),
    dnsCandidates: watch({ path: `${dns}/pods`, cut: cutDnsCandidate }, context),
    corefiles: watch({ path: `${dns}/configmaps`, pageSize: 25, cut: cutCorefile }, context),
  };
}
