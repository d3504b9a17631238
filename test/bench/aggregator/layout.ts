// The constructed cluster. Everything follows from an index, so that separate processes agree without talking.
import type { HostInfo } from '../../../core/cluster/host-info.ts';
import type { AgentPod, Inventory, Network, NodeInfo, ServiceInfo } from '../../../core/cluster/inventory.ts';
import type { NetworkFacts, NetworkWorkload } from '../../../core/cluster/network-facts.ts';

export const NAMESPACE = 'whydns';
export const DOMAIN = 'cluster.local';
export const SEARCH_DOMAIN = 'corp.test';
export const API_SERVICE = '10.96.0.1';
export const DNS_SERVICE = '10.96.0.10';
export const UPSTREAM = '192.0.2.53';
export const INGRESS = '11.0.0.1';
export const ECHO_PORT = 9053;

const NAMESPACES = 200;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const SERVICE_PORTS = 40;
const WEBHOOKS = 10;

/** Of every host's certificate. It goes by the day, so that the processes agree. */
const today = Math.floor(Date.now() / DAY_MS) * DAY_MS;
export const VALIDITY = { notBefore: today - 10 * DAY_MS, notAfter: today + 80 * DAY_MS };

/** As cluster-proportional-autoscaler does by default. They run on the first nodes. */
export const replicaCount = (nodes: number): number => Math.max(2, Math.ceil(nodes / 16));

const inRange = (prefix: string, index: number): string => `${prefix}.${index >> 8}.${index & 255}`;
export const nodeName = (index: number): string => `worker-pool-a-${index}`;
export const hostAddress = (index: number): string => inRange('172.16', index);
export const serviceAddress = (index: number): string => inRange('10.97', index);
const podAddress = (index: number): string => inRange('10.244', index);
export const replicaAddress = (index: number): string => inRange('10.245', index);
export const agentPodName = (index: number, network: Network): string => `whydns-agent-${network}-${index}`;

/** The node of a pod's or a host's address. */
export function placeOf(address: string): { index: number; network: Network } {
  const [first, , high, low] = address.split('.');
  return { index: Number(high) * 256 + Number(low), network: first === '172' ? 'host' : 'pod' };
}

function nodeAt(index: number, readySince: number): NodeInfo {
  const name = nodeName(index);
  return {
    name,
    labels: {
      'kubernetes.io/hostname': name,
      'kubernetes.io/os': 'linux',
      'kubernetes.io/arch': 'amd64',
      'topology.kubernetes.io/zone': `zone-${index % 3}`,
    },
    addresses: [
      { type: 'InternalIP', address: hostAddress(index) },
      { type: 'Hostname', address: name },
    ],
    podCidrs: [`${podAddress(index)}/32`],
    kubeletPort: 10250,
    ready: true,
    readySince,
    leaving: false,
  };
}

const RUNNING = { ready: true, terminating: false, restarts: 0 };

export function agentPodsAt(index: number, createdAt: number): AgentPod[] {
  return (['pod', 'host'] as const).map((network) => {
    const name = agentPodName(index, network);
    const addresses = [network === 'pod' ? podAddress(index) : hostAddress(index)];
    return { namespace: NAMESPACE, name, uid: name, node: nodeName(index), network, addresses, createdAt, ...RUNNING };
  });
}

function serviceAt(index: number, changedAt: number): ServiceInfo {
  return {
    namespace: `team-${index % NAMESPACES}`,
    name: `service-${index}`,
    clusterIps: [serviceAddress(index)],
    ports: [{ name: 'http', port: 80, protocol: 'TCP' }],
    selector: { app: `service-${index}` },
    endpoints: [],
    readyEndpoints: 2,
    changedAt,
  };
}

function hostAt(index: number, changedAt: number): HostInfo {
  const namespace = `team-${index % NAMESPACES}`;
  const object = { kind: 'Ingress', apiVersion: 'networking.k8s.io/v1', namespace, name: `site-${index}` };
  const source = { ...object, uid: `site-${index}`, addresses: [INGRESS], targets: [], warnings: [] };
  const secretName = `site-${index}-tls`;
  return {
    name: `site-${index}.example.com`,
    namespace,
    sources: [{ ...source, tls: 'terminated', tlsSecret: secretName }],
    certificate: {
      ...{ ...object, kind: 'Certificate', apiVersion: 'cert-manager.io/v1', uid: secretName, secretName },
      ...{ ...VALIDITY, createdAt: VALIDITY.notBefore, coversHost: true, failedAttempts: 0, steps: [] },
      ready: { holds: true, text: 'Ready: Certificate is up to date and has not expired' },
      issuer: { kind: 'ClusterIssuer', name: 'issuer', state: 'ready', type: 'ca' },
    },
    changedAt,
  };
}

function networkOn(nodes: NodeInfo[]): NetworkFacts {
  const workload = (role: NetworkWorkload['role'], product: NetworkWorkload['product']): NetworkWorkload => ({
    ...{ role, product, namespace: 'kube-system', name: product, images: [] },
    ...{ desired: nodes.length, ready: nodes.length, updated: nodes.length },
    pods: nodes.map(({ name: node }) => ({ name: `${product}-${node}`, node, ready: true, restarts: 0 })),
  });
  return { workloads: [workload('plugin', 'flannel'), workload('proxy', 'kube-proxy')], settings: [] };
}

/** Two Services and one host with a certificate for each node, and all else that whydns has checks for. */
export function createInventory(nodes: number, now: number): Inventory {
  const longAgo = now - HOUR_MS;
  const times = <T>(length: number, make: (index: number, at: number) => T): T[] =>
    Array.from({ length }, (_, index) => make(index, longAgo));
  const ports = [{ name: 'dns', port: 53, protocol: 'UDP' }];
  const corefile = `.:53 {\n kubernetes ${DOMAIN}\n forward . /etc/resolv.conf\n}`;
  const replicas = times(replicaCount(nodes), (index) => ({
    address: replicaAddress(index),
    node: nodeName(index),
    pod: `coredns-${index}`,
    ready: true,
    ports,
  }));
  const system = serviceAt(0, longAgo);
  const allNodes = times(nodes, nodeAt);
  return {
    loaded: true,
    gaps: [],
    namespace: NAMESPACE,
    aggregatorNode: nodeName(0),
    nodes: allNodes,
    network: networkOn(allNodes),
    servicePorts: times(SERVICE_PORTS, (index) => ({
      port: 8000 + index,
      services: [`team-${index}/service-${index}`],
      serviceCount: 1,
      nodes: [nodeName(index % nodes)],
    })),
    webhooks: times(WEBHOOKS, (index) => ({
      kind: 'ValidatingWebhookConfiguration',
      object: `webhook-${index}`,
      name: `webhook-${index}.example.com`,
      failurePolicy: 'Fail',
      calledAt: `team-${index}/service-${index}:443`,
      backends: [{ node: nodeName(index), port: 9443 }],
    })),
    services: [
      { ...system, namespace: 'default', name: 'kubernetes', clusterIps: [API_SERVICE] },
      { ...system, namespace: 'kube-system', name: 'kube-dns', clusterIps: [DNS_SERVICE], ports, endpoints: replicas },
      ...times(2 * nodes, serviceAt),
    ],
    agentPods: times(nodes, agentPodsAt).flat(),
    daemonSetProblems: {},
    dnsPods: replicas.map(({ address, node, pod }) => ({
      ...{ namespace: 'kube-system', name: pod, uid: pod, node, addresses: [address], createdAt: longAgo },
      ...{ ...RUNNING, labels: {}, corefile },
    })),
    hosts: times(nodes, hostAt),
  };
}

/** The object of index `removed` goes, and that of index `added` comes. */
export interface Change {
  kind: 'service' | 'host' | 'node';
  removed: number;
  added: number;
  at: number;
}

export function withChange(inventory: Inventory, { kind, removed, added, at }: Change): Inventory {
  const { services, hosts, nodes, agentPods } = inventory;
  const without = <T extends { name: string }>(list: T[], gone: T): T[] =>
    list.filter(({ name }) => name !== gone.name);
  if (kind === 'service')
    return { ...inventory, services: [...without(services, serviceAt(removed, 0)), serviceAt(added, at)] };
  if (kind === 'host') return { ...inventory, hosts: [...without(hosts, hostAt(removed, 0)), hostAt(added, at)] };
  const gone = nodeAt(removed, 0);
  const allNodes = [...without(nodes, gone), nodeAt(added, at)];
  return {
    ...inventory,
    nodes: allNodes,
    network: networkOn(allNodes),
    agentPods: [...agentPods.filter(({ node }) => node !== gone.name), ...agentPodsAt(added, at)],
  };
}
