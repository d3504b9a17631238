// Which network plugin and Service proxy this cluster has, worked out once. Fixes read it, and never guess.
import { distinct, majority, memoized } from '../basics/collections.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { Carriage, NetworkPod, NetworkWorkload, Plugin } from '../cluster/network-facts.ts';

/** As a report shows it. What is not known is left out. */
export interface NetworkProfile {
  plugin?: Plugin;
  /** Such as "VXLAN". It is "none" where pod traffic is routed as it is. */
  tunnel?: string;
  /** What must pass between the nodes, such as "UDP 8472". */
  needs?: string;
  /** "kube-proxy", or the plugin that replaces it. */
  proxy?: string;
  proxyMode?: string;
}

export interface ClusterNetwork extends NetworkProfile {
  /** The port in `needs` is the plugin's default, since its settings could not be read. */
  isPortAssumed?: boolean;
  pluginWorkload?: NetworkWorkload;
  proxyWorkload?: NetworkWorkload;
}

const TUNNELS = new Map([
  ['vxlan', 'VXLAN'],
  ['geneve', 'Geneve'],
  ['wireguard', 'WireGuard'],
  ['ipip', 'IP-in-IP'],
  ['gre', 'GRE'],
  ['ipsec', 'IPsec'],
  ['udp', 'UDP tunnel'],
  ['mesh', 'mesh'],
  ['host-gw', 'none'],
  ['none', 'none'],
]);

const FLANNEL_PORTS = { vxlan: 8472, wireguard: 51_820, udp: 8285 };
const UDP_PORTS: Partial<Record<Plugin, Record<string, number>>> = {
  flannel: FLANNEL_PORTS,
  Canal: FLANNEL_PORTS,
  Calico: { vxlan: 4789, wireguard: 51_820 },
  Cilium: { vxlan: 8472, geneve: 6081, wireguard: 51_871 },
  Antrea: { vxlan: 4789, geneve: 6081, wireguard: 51_820 },
  'OVN-Kubernetes': { geneve: 6081 },
};

const OTHER_NEEDS: Record<string, string> = {
  ipip: 'IP protocol 4',
  gre: 'IP protocol 47',
  ipsec: 'IP protocol 50 (ESP)',
  mesh: 'TCP 6783 and UDP 6783 and 6784',
};

/** For the plugins that have only one way. */
const FIXED_BACKENDS: Partial<Record<Plugin, string>> = {
  kindnet: 'none',
  'OVN-Kubernetes': 'geneve',
  'Weave Net': 'mesh',
  'Amazon VPC CNI': 'none',
  'Azure CNI': 'none',
  'GKE Dataplane V2': 'none',
  'GKE netd': 'none',
};

// Where several run, the first carries the traffic: a cloud's plugin often has Calico or Cilium beside it for policies.
const CARRIERS: Plugin[] = ['Canal', 'GKE Dataplane V2', 'Amazon VPC CNI', 'Azure CNI', 'GKE netd', 'flannel'];

function marksOf({ nodes }: Inventory): Carriage | undefined {
  const marks = nodes.flatMap(({ carriage }) => carriage ?? []);
  const plugin = majority(marks.map((each) => each.plugin));
  return (
    plugin && { plugin, backend: majority(marks.flatMap((each) => (each.plugin === plugin && each.backend) || [])) }
  );
}

function pluginOf(running: NetworkWorkload[], marks: Carriage | undefined): Plugin | undefined {
  const products = distinct(running.flatMap(({ product }) => (product === 'kube-proxy' ? [] : product)));
  // Marks outlive a plugin that was removed, so what runs comes first.
  if (products.length === 0) return marks?.plugin;
  if (products.length === 1) return products[0];
  return CARRIERS.find((each) => products.includes(each)) ?? products.find((each) => each === marks?.plugin);
}

function needsOf(plugin: Plugin, backend: string, port: number | undefined): string | undefined {
  if (plugin === 'Calico' && backend === 'ipip') return 'IP protocol 4 and TCP 179 (BGP)';
  const usual = UDP_PORTS[plugin]?.[backend];
  return usual ? `UDP ${port ?? usual}` : OTHER_NEEDS[backend];
}

export const networkOf = memoized((inventory: Inventory): ClusterNetwork => {
  const { workloads = [], settings = [] } = inventory.network ?? {};
  // Clouds install DaemonSets that select no node.
  const running = workloads.filter(({ desired, pods }) => (desired ?? pods?.length ?? 0) > 0);
  const marks = marksOf(inventory);
  const plugin = pluginOf(running, marks);
  const carrier = plugin === 'Canal' ? 'flannel' : plugin;
  const setting = settings.find(({ product }) => product === carrier);
  const said = (marks?.plugin === carrier ? marks?.backend : undefined) ?? setting?.backend;
  const backend = (plugin && FIXED_BACKENDS[plugin]) ?? said ?? '';
  const tunnel = TUNNELS.get(backend);
  const needs = plugin && tunnel && needsOf(plugin, backend, setting?.port);
  const isReplaced =
    plugin === 'GKE Dataplane V2' ||
    settings.some((each) => each.replacesProxy && running.some(({ product }) => product === each.product));
  const proxyWorkload = running.find(({ role }) => role === 'proxy');
  const proxyMode = settings.find(({ product }) => product === 'kube-proxy')?.proxyMode;
  const pluginWorkload = running.find(({ product }) => product === plugin);
  const replacement = plugin === 'GKE Dataplane V2' ? plugin : 'Cilium';
  return {
    plugin,
    tunnel,
    needs,
    isPortAssumed: !setting && needs?.startsWith('UDP'),
    pluginWorkload,
    ...(isReplaced || (plugin === 'OVN-Kubernetes' && !proxyWorkload)
      ? {
          proxy: isReplaced ? replacement : plugin,
          proxyWorkload: isReplaced ? running.find(({ product }) => product === replacement) : pluginWorkload,
        }
      : proxyWorkload && { proxy: 'kube-proxy', proxyMode, proxyWorkload }),
  };
});

const settledNodes = memoized(
  (pods: NetworkPod[]) => new Set(pods.filter((pod) => pod.ready || pod.problem).map(({ node }) => node)),
);

/** Whether the workload's pod on the node is on its way up. Where its pods cannot be read, any one counts. */
export function isStartingOn({ pods, ready = 0, desired = 0 }: NetworkWorkload, node: string): boolean {
  return pods ? !settledNodes(pods).has(node) : ready < desired;
}

export function profileOf(inventory: Inventory): NetworkProfile {
  const { plugin, tunnel, needs, proxy, proxyMode } = networkOf(inventory);
  return { plugin, tunnel, needs, proxy, proxyMode };
}
