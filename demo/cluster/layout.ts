// Where everything in the staged cluster believes it lives. No packet goes to these addresses.
import type { Network } from '../../core/cluster/inventory.ts';

/** Something with an address. One with no node stands outside the cluster's own network. */
export interface Place {
  address: string;
  network: Network;
  node?: string;
}

export interface NodePlace extends Place {
  node: string;
}

export interface Pod extends NodePlace {
  name: string;
}

export const NAMESPACE = 'whydns';
export const CLUSTER_DOMAIN = 'cluster.local';
export const SEARCH_DOMAIN = 'corp.test';
export const DOMAIN = 'example.com';
export const HEALTHY_HOST = `shop.${DOMAIN}`;
/** Old enough that nothing is excused as new. */
export const CREATED_AT = Date.UTC(2024, 0, 1);
export const PORTS = {
  dns: 53,
  http: 80,
  https: 443,
  grpc: 9550,
  echo: 9551,
  relay: 9552,
  kubelet: 10_250,
  proxyHealth: 10_256,
} as const;
export const SERVICE_ADDRESSES = { api: '10.96.0.1', dns: '10.96.0.10', whydns: '10.96.0.20', shop: '10.96.0.30' };

export const NODES = ['node1', 'node2', 'node3'];

export function hostOf(node: string): NodePlace {
  return { node, network: 'host', address: `192.0.2.${11 + NODES.indexOf(node)}` };
}

export function podAddress(node: string, lastByte: number): string {
  return `10.244.${1 + NODES.indexOf(node)}.${lastByte}`;
}

function podOn(node: string, name: string, lastByte: number): Pod {
  return { name, node, network: 'pod', address: podAddress(node, lastByte) };
}

export const AGENTS: Pod[] = NODES.flatMap((node) => [
  podOn(node, `whydns-agent-pod-${node}`, 2),
  { ...hostOf(node), name: `whydns-agent-host-${node}` },
]);
export const REPLICAS = [podOn('node1', 'coredns-a', 3), podOn('node2', 'coredns-b', 3)];
export const SHOP_PODS = [podOn('node2', 'shop-a', 5), podOn('node3', 'shop-b', 5)];
export const AGGREGATOR = podOn('node1', 'whydns-aggregator', 4);
export const API_SERVER: Place = { network: 'host', address: '192.0.2.2' };
export const UPSTREAM: Place = { network: 'host', address: '192.0.2.53' };
export const REGISTRY: Place = { network: 'host', address: '198.51.100.1' };
export const AUTHORITY: Place = { network: 'host', address: '198.51.100.2' };
export const LOAD_BALANCER: Place = { network: 'host', address: '203.0.113.10' };

export const PLACES: Place[] = [
  ...AGENTS,
  ...REPLICAS,
  ...SHOP_PODS,
  AGGREGATOR,
  API_SERVER,
  UPSTREAM,
  REGISTRY,
  AUTHORITY,
  LOAD_BALANCER,
];

export const RESOLV_CONF: Record<Network, string> = {
  pod: [
    `search ${NAMESPACE}.svc.${CLUSTER_DOMAIN} svc.${CLUSTER_DOMAIN} ${CLUSTER_DOMAIN} ${SEARCH_DOMAIN}`,
    `nameserver ${SERVICE_ADDRESSES.dns}`,
    'options ndots:5\n',
  ].join('\n'),
  host: `search ${SEARCH_DOMAIN}\nnameserver ${UPSTREAM.address}\n`,
};
