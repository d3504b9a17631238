// The DaemonSets and pods of the network plugin and of kube-proxy.
import { createHash } from 'node:crypto';
import type { V1DaemonSet, V1Pod } from '@kubernetes/client-node';
import { groupBy } from '../../../core/basics/collections.ts';
import type { PodInfo } from '../../../core/cluster/inventory.ts';
import type { NetworkPod, NetworkWorkload, Product } from '../../../core/cluster/network-facts.ts';
import { nameOf, type Wire } from '../objects/wire.ts';

const NAMES: [RegExp, Product][] = [
  [/^(kube-)?flannel(-ds(-(amd64|arm64|arm|ppc64le|s390x))?)?$/, 'flannel'],
  [/^calico-node$/, 'Calico'],
  [/^(rke2-)?canal$/, 'Canal'],
  [/^cilium$/, 'Cilium'],
  [/^antrea-agent$/, 'Antrea'],
  [/^kindnet$/, 'kindnet'],
  [/^ovnkube-node$/, 'OVN-Kubernetes'],
  [/^weave-net$/, 'Weave Net'],
  [/^kube-router$/, 'kube-router'],
  [/^aws-node$/, 'Amazon VPC CNI'],
  [/^azure-cns$/, 'Azure CNI'],
  [/^anetd$/, 'GKE Dataplane V2'],
  [/^netd$/, 'GKE netd'],
  [/^kube-proxy$/, 'kube-proxy'],
];

/** These often live in a namespace of their own. Asking by name needs no right to any other DaemonSet. */
export const DAEMON_SETS_ELSEWHERE = ['kube-flannel-ds', 'calico-node', 'cilium', 'ovnkube-node'];

/** Any tenant may name a DaemonSet as a plugin does, so only these namespaces are believed, beside the configured ones. */
const PLUGIN_NAMESPACES = [
  'kube-system',
  'kube-flannel',
  'calico-system',
  'cilium',
  'cilium-system',
  'ovn-kubernetes',
  'openshift-ovn-kubernetes',
];

export interface NetworkPodRecord {
  product: Product;
  namespace: string;
  /** The name of its DaemonSet, or else the label that it is known by. */
  owner: string;
  pod: NetworkPod;
}

const productOf = (name = ''): Product | undefined => NAMES.find(([pattern]) => pattern.test(name))?.[1];
const roleOf = (product: Product): NetworkWorkload['role'] => (product === 'kube-proxy' ? 'proxy' : 'plugin');

export function slimDaemonSet(daemonSet: Wire<V1DaemonSet>, configured: string[]): NetworkWorkload | undefined {
  const { metadata, spec, status } = daemonSet;
  const [name, namespace] = [nameOf(daemonSet), metadata?.namespace ?? ''];
  const product = productOf(name);
  if (!product || ![...PLUGIN_NAMESPACES, ...configured].includes(namespace)) return undefined;
  const labels = Object.entries(spec?.selector?.matchLabels ?? {});
  return {
    role: roleOf(product),
    product,
    namespace,
    name,
    selector: labels.map((pair) => pair.join('=')).join() || undefined,
    generation: metadata?.generation,
    revision: createHash('sha256')
      .update(JSON.stringify(spec?.template ?? {}))
      .digest('hex')
      .slice(0, 10),
    images: (spec?.template?.spec?.containers ?? []).flatMap(({ image }) => image ?? []),
    desired: status?.desiredNumberScheduled,
    ready: status?.numberReady,
    updated: status?.updatedNumberScheduled ?? 0,
  };
}

export function networkPodOf({ metadata }: Wire<V1Pod>, info: PodInfo): NetworkPodRecord | undefined {
  const labels = metadata?.labels ?? {};
  const daemonSet = metadata?.ownerReferences?.find(({ kind }) => kind === 'DaemonSet')?.name;
  // GKE and RKE2 run kube-proxy as static pods, which only a label tells.
  const owner = [daemonSet, labels['k8s-app'], labels.app, labels.component, labels.name].find(productOf);
  const product = productOf(owner);
  if (!owner || !product || !info.node) return undefined;
  const { name, node, restarts, namespace, terminating } = info;
  const problem = terminating ? 'Terminating' : info.problem;
  const revision = labels['controller-revision-hash'];
  return {
    product,
    namespace,
    owner,
    pod: { name, node, ready: info.ready && !terminating, restarts, revision, problem },
  };
}

/** `readable` holds the namespaces whose pods are listed. */
export function joinWorkloads(
  daemonSets: NetworkWorkload[],
  records: NetworkPodRecord[],
  readable: string[],
): NetworkWorkload[] {
  const keyOf = ({ namespace, name }: Pick<NetworkWorkload, 'namespace' | 'name'>): string => `${namespace}/${name}`;
  const pods = groupBy(records, ({ namespace, owner }) => keyOf({ namespace, name: owner }));
  const workloads = new Map(daemonSets.map((each) => [keyOf(each), each]));
  for (const [key, [first]] of pods) {
    if (!first || workloads.has(key)) continue;
    const { product, namespace, owner: name } = first;
    workloads.set(key, { role: roleOf(product), product, namespace, name, images: [] });
  }
  return [...workloads]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([key, each]) =>
      readable.includes(each.namespace) ? { ...each, pods: (pods.get(key) ?? []).map(({ pod }) => pod) } : each,
    );
}
