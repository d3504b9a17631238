// The sentences of a fix that depend on this cluster's network plugin and Service proxy.
import { list } from '../basics/words.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { NetworkPod, NetworkWorkload, Plugin } from '../cluster/network-facts.ts';
import { networkOf } from '../topology/network.ts';
import { internalAddress } from '../topology/topology.ts';

const NODES_NAMED = 3;
const MAX_PROBLEM_CHARACTERS = 80;
const USUAL_PORTS = 'often UDP 8472, 4789 or 6081, or IP protocol 4';
const UNKNOWN = 'whydns does not recognise the network plugin.';

const MTU_SETTINGS: Partial<Record<Plugin, string>> = {
  flannel: "flannel takes the MTU of the node's interface, less the tunnel's header.",
  Canal: 'For Canal, that is veth_mtu in its ConfigMap.',
  Calico:
    "For Calico, that is spec.calicoNetwork.mtu of the operator's Installation, or veth_mtu in the ConfigMap calico-config.",
  Cilium: 'For Cilium, that is mtu in the ConfigMap cilium-config. Its agents must restart too.',
  Antrea: 'For Antrea, that is defaultMTU in the ConfigMap antrea-config.',
  'Weave Net': 'For Weave Net, that is the variable WEAVE_MTU of its DaemonSet.',
  'Amazon VPC CNI': 'For the Amazon VPC CNI, that is the variable AWS_VPC_ENI_MTU of the DaemonSet aws-node.',
};

function stateOf({ ready, restarts, problem }: NetworkPod): string {
  const state = ready ? 'is Ready' : `is not Ready${problem ? ` (${problem.slice(0, MAX_PROBLEM_CHARACTERS)})` : ''}`;
  return restarts > 0 ? `${state} and has restarted ${restarts === 1 ? 'once' : `${restarts} times`}` : state;
}

function podsOn({ product, namespace, pods, ready, desired }: NetworkWorkload, nodes: string[]): string {
  if (!pods) {
    return `${ready ?? 0} of ${product}'s ${desired} pods are Ready. To have whydns name the one on a node, set the chart's networkNamespace to ${namespace}.`;
  }
  const sentences = nodes.slice(0, NODES_NAMED).map((node) => {
    const pod = pods.find((each) => each.node === node);
    return pod
      ? `${product}'s pod on ${node}, ${namespace}/${pod.name}, ${stateOf(pod)}.`
      : `${product} has no pod on ${node}.`;
  });
  return sentences.join(' ');
}

export function pluginState(inventory: Inventory, nodes: string[]): string {
  const { plugin, pluginWorkload } = networkOf(inventory);
  if (!plugin) return UNKNOWN;
  if (pluginWorkload) return podsOn(pluginWorkload, nodes);
  const builtIn = plugin === 'flannel' ? " In k3s it is part of the node's k3s service." : '';
  return `whydns sees no pod of ${plugin}.${builtIn}`;
}

/** What must pass between the nodes. `where` describes `nodes`. */
export function tunnelAdvice(inventory: Inventory, nodes: string[], where: string): string {
  const { plugin, tunnel, needs, isPortAssumed } = networkOf(inventory);
  if (!plugin)
    return `Allow the overlay's traffic to and from ${where} (${USUAL_PORTS}), and check the network plugin's pod there.`;
  const withAddress = (name: string): string => {
    const node = inventory.nodes.find((each) => each.name === name);
    const address = node && (node.tunnel?.address ?? internalAddress(node));
    return address ? `${name} (${address})` : name;
  };
  const target = nodes.length > NODES_NAMED ? where : list(nodes.map(withAddress));
  const allow = "Allow that in both directions, in the nodes' firewalls and in security groups.";
  if (needs)
    return `${plugin}'s ${tunnel} needs ${needs} into ${target}${isPortAssumed ? ', unless its port was changed' : ''}. ${allow}`;
  if (tunnel === 'none') {
    return `${plugin} uses no tunnel here, so packets with the pods' own addresses must get into ${target}. ${allow} In a cloud, also check its routes and source address checks.`;
  }
  return `whydns cannot tell whether ${plugin} uses a tunnel here. Allow its traffic to and from ${target} (${USUAL_PORTS}).`;
}

export function routeAdvice(inventory: Inventory): string {
  const { plugin, tunnel } = networkOf(inventory);
  if (plugin === 'Calico' && tunnel !== 'VXLAN')
    return ' Calico learns these routes by BGP, so check its sessions, which need TCP 179.';
  return !plugin || plugin === 'kube-router' || (plugin === 'Cilium' && tunnel === 'none')
    ? ' If it uses BGP, check its sessions.'
    : '';
}

export function mtuAdvice(inventory: Inventory): string {
  const { plugin } = networkOf(inventory);
  return plugin ? (MTU_SETTINGS[plugin] ?? `The plugin is ${plugin}.`) : UNKNOWN;
}

export const pluginName = (inventory: Inventory): string => networkOf(inventory).plugin ?? 'the network plugin';

export function proxyName(inventory: Inventory): string {
  const { proxy, proxyMode } = networkOf(inventory);
  if (!proxy) return 'kube-proxy, or of what replaces it,';
  return proxy === 'kube-proxy'
    ? `kube-proxy${proxyMode ? ` (${proxyMode} mode)` : ''}`
    : `${proxy}, which replaces kube-proxy,`;
}

export function proxyState(inventory: Inventory, nodes: string[]): string {
  const { proxyWorkload } = networkOf(inventory);
  return proxyWorkload
    ? podsOn(proxyWorkload, nodes)
    : 'whydns sees no pod of the proxy, which may run as a service of the node.';
}
