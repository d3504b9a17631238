import type { V1DaemonSet } from '@kubernetes/client-node';
import { type DnsCandidate, slimDnsCandidate } from '../inventory/dns-pods.ts';
import type { NetworkSources } from '../inventory/network/join.ts';
import { slimNetworkSetting } from '../inventory/network/settings.ts';
import { DAEMON_SETS_ELSEWHERE, slimDaemonSet } from '../inventory/network/workloads.ts';
import type { Collection } from '../inventory/objects/collection.ts';
import type { Wire } from '../inventory/objects/wire.ts';
import { type WatchContext, watch } from './watch.ts';

const APPS = '/apis/apps/v1';

/** The pods beside cluster DNS's are watched already, and on most clusters kube-proxy's are among them. */
export function watchNetwork(
  dns: { namespace: string; pods: Collection<DnsCandidate> },
  networkNamespace: string | undefined,
  context: WatchContext,
): NetworkSources {
  const pods = new Map([[dns.namespace, dns.pods]]);
  if (networkNamespace && !pods.has(networkNamespace)) {
    const path = `/api/v1/namespaces/${networkNamespace}/pods`;
    pods.set(networkNamespace, watch({ path, slim: slimDnsCandidate }, context));
  }
  const namespaces = [...pods.keys()];
  const slim = (daemonSet: Wire<V1DaemonSet>) => slimDaemonSet(daemonSet, namespaces);
  return {
    pods,
    daemonSets: [
      ...namespaces.map((namespace) => watch({ path: `${APPS}/namespaces/${namespace}/daemonsets`, slim }, context)),
      ...DAEMON_SETS_ELSEWHERE.map((name) =>
        watch({ path: `${APPS}/daemonsets`, selectors: { fieldSelector: `metadata.name=${name}` }, slim }, context),
      ),
    ],
    settings: namespaces.map((namespace) =>
      watch({ path: `/api/v1/namespaces/${namespace}/configmaps`, pageSize: 25, slim: slimNetworkSetting }, context),
    ),
  };
}
