// What the Kubernetes API would say of the staged cluster.
import type { Inventory, NodeInfo, PodInfo, ServiceInfo } from '../../core/cluster/inventory.ts';
import { ingressHost } from './hosts.ts';
import {
  AGENTS,
  AGGREGATOR,
  API_SERVER,
  CLUSTER_DOMAIN,
  CREATED_AT,
  HEALTHY_HOST,
  hostOf,
  NAMESPACE,
  NODES,
  PORTS,
  type Pod,
  podAddress,
  REPLICAS,
  SERVICE_ADDRESSES,
  SHOP_PODS,
} from './layout.ts';

const DNS_LABELS = { 'k8s-app': 'kube-dns' };
const COREFILE = `.:53 {\n  kubernetes ${CLUSTER_DOMAIN}\n  forward . /etc/resolv.conf\n  health {\n    lameduck 5s\n  }\n}\n`;

export const uidOf = ({ name }: Pod): string => `uid-${name}`;

function nodeInfo(name: string): NodeInfo {
  return {
    name,
    labels: { 'kubernetes.io/hostname': name },
    addresses: [
      { type: 'InternalIP', address: hostOf(name).address },
      { type: 'Hostname', address: name },
    ],
    podCidrs: [`${podAddress(name, 0)}/24`],
    kubeletPort: PORTS.kubelet,
    ready: true,
    readySince: CREATED_AT,
    leaving: false,
  };
}

function podInfo(namespace: string, pod: Pod): PodInfo {
  const { name, node, address } = pod;
  const running = { createdAt: CREATED_AT, ready: true, terminating: false, restarts: 0 };
  return { namespace, name, uid: uidOf(pod), node, addresses: [address], ...running };
}

function service(namespace: string, name: string, address: string, port: number, backends: Pod[] = []): ServiceInfo {
  const isDns = port === PORTS.dns;
  const ports = (isDns ? ['UDP', 'TCP'] : ['TCP']).map((protocol) => ({
    name: protocol.toLowerCase(),
    port,
    protocol,
  }));
  return {
    namespace,
    name,
    clusterIps: [address],
    ports,
    selector: isDns ? DNS_LABELS : backends.length > 0 ? { app: name } : {},
    endpoints: backends.map((pod) => ({ address: pod.address, ready: true, node: pod.node, pod: pod.name, ports })),
    readyEndpoints: backends.length,
    changedAt: CREATED_AT,
  };
}

const API_ENDPOINT = {
  address: API_SERVER.address,
  ready: true,
  ports: [{ name: 'tcp', port: PORTS.https, protocol: 'TCP' }],
};

export const INVENTORY: Inventory = {
  loaded: true,
  gaps: [],
  namespace: NAMESPACE,
  aggregatorNode: AGGREGATOR.node,
  nodes: NODES.map(nodeInfo),
  services: [
    {
      ...service('default', 'kubernetes', SERVICE_ADDRESSES.api, PORTS.https),
      endpoints: [API_ENDPOINT],
      readyEndpoints: 1,
    },
    service('default', 'shop', SERVICE_ADDRESSES.shop, PORTS.http, SHOP_PODS),
    service('kube-system', 'kube-dns', SERVICE_ADDRESSES.dns, PORTS.dns, REPLICAS),
    service(NAMESPACE, 'whydns', SERVICE_ADDRESSES.whydns, PORTS.grpc, [AGGREGATOR]),
  ],
  agentPods: AGENTS.map((pod) => ({ ...podInfo(NAMESPACE, pod), network: pod.network })),
  daemonSetProblems: {},
  hosts: [ingressHost(HEALTHY_HOST)],
  dnsPods: REPLICAS.map((pod) => ({ ...podInfo('kube-system', pod), labels: DNS_LABELS, corefile: COREFILE })),
};

/** Deletes pods, and their endpoints with them. */
export function withoutPods(inventory: Inventory, goes: (pod: PodInfo) => boolean): Inventory {
  const gone = new Set([...inventory.agentPods, ...inventory.dnsPods].filter(goes).map(({ name }) => name));
  return {
    ...inventory,
    agentPods: inventory.agentPods.filter(({ name }) => !gone.has(name)),
    dnsPods: inventory.dnsPods.filter(({ name }) => !gone.has(name)),
    services: inventory.services.map((each) => {
      const endpoints = each.endpoints.filter(({ pod = '' }) => !gone.has(pod));
      return { ...each, endpoints, readyEndpoints: endpoints.length };
    }),
  };
}

export function withoutNode(inventory: Inventory, gone: string): Inventory {
  const nodes = inventory.nodes.filter(({ name }) => name !== gone);
  return { ...withoutPods(inventory, ({ node }) => node === gone), nodes };
}
