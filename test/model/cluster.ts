// What is really there, and what the Kubernetes API says of it.

import type { Family } from '../../core/basics/names.ts';
import type { HostInfo } from '../../core/cluster/host-info.ts';
import type {
  AgentPod,
  Inventory,
  Network,
  NodeInfo,
  Restrictions,
  ServiceInfo,
  SetupFailure,
} from '../../core/cluster/inventory.ts';
import type { Policy } from '../../core/cluster/network-policy.ts';
import { agentId } from '../../core/cluster/origin.ts';
import type { Webhook } from '../../core/cluster/ports.ts';
import { ingress } from '../../core/ingress/links/test-observations.ts';
import { OWN_SERVICE } from '../../core/topology/known-services.ts';
import { NETWORKS } from '../../core/topology/topology.ts';
import type { Clock } from './clock.ts';
import type { Reply } from './fault.ts';

export const DOMAIN = 'cluster.local';
export const SEARCH_DOMAIN = 'corp.test';
export const DNS_SERVICE = '10.96.0.10';
export const UPSTREAM = '192.0.2.53';
export const SECOND_UPSTREAM = '192.0.2.54';
export const NODE_CACHE = '169.254.20.10';
export const INGRESS_ADDRESS = '11.0.0.1';
const API_ADDRESS = '192.0.2.2';
export const MTU = 1450;
export const PORTS = { dns: 53, echo: 9053, relay: 9054, grpc: 9443, kubelet: 10250, api: 443, apiServer: 6443 };

const HOUR_MS = 3_600_000;

/** Nodes are named n1, n2 and so on. Every fourth has the label pool=edge. */
export interface Layout extends Restrictions {
  nodes: number;
  /** By default n1. */
  aggregator?: string;
  /** The nodes of the DNS replicas, by default n1 and n2. */
  replicas?: string[];
  services?: number;
  /** Healthy ingress hosts. */
  hosts?: number;
  /** Unless this is set, the API server dials kubelets by name. */
  dialsByAddress?: boolean;
  /** Of pods and Services. By default IPv4. */
  families?: Family[];
  domain?: string;
  /** The replicas' own. */
  dnsPort?: number;
  /** `instead`: the nodes' caches answer by themselves, and there is no DNS Service. */
  nodeCache?: 'in-front' | 'instead';
  /** These nodes answer their pods themselves, at the DNS Service's usual address. */
  nodeDnsOn?: string[];
  twoUpstreams?: boolean;
  /** No node has a route for each peer, and no bridge. */
  nativeRouting?: boolean;
  autopath?: boolean;
  /** Of before bursts and socket styles. */
  oldAgents?: boolean;
  /** The TCP ports of the pods behind the Services, which run on n2. */
  servicePorts?: number[];
  /** Agents say who they are, which lets whydns tell the direction of a cut. */
  identities?: boolean;
  webhooks?: Webhook[];
  /** In whydns's namespace. */
  policies?: Policy[] | 'unreadable';
  /** The aggregator may not use the API server's proxy to its own pods. */
  deniesProxy?: boolean;
  /** Nodes beyond the others that can run no agent. */
  windowsNodes?: number;
}

export interface Machine {
  info: NodeInfo;
  address: string;
  /** Set while it is off. Its Node may still be Ready. */
  downSince?: number;
}

export interface Agent {
  pod: AgentPod;
  process: 'running' | 'paused' | 'stopped';
}

export interface Replica {
  node: string;
  pod: string;
  addresses: string[];
  /** Listed as ready in the EndpointSlice. */
  ready: boolean;
}

export type Cluster = ReturnType<typeof createCluster>;

export function createCluster(layout: Layout, clock: Clock) {
  const machines = new Map<string, Machine>();
  const agents = new Map<string, Agent>();
  const replicas = new Set<Replica>();
  const services = new Map<string, ServiceInfo>();
  /** What replicas still answer for a Service that has changed. */
  const cached = new Map<string, Reply>();
  const aggregatorNode = layout.aggregator ?? 'n1';
  const longAgo = clock.now() - HOUR_MS;
  let serial = 0;
  let listed: Inventory | undefined;

  const nextAddress = (prefix: string): string => `${prefix}.${++serial >> 8}.${serial & 255}`;
  const { families = ['IPv4'], domain = DOMAIN, dnsPort = PORTS.dns } = layout;
  /** An IPv4 address, or its like in each of the cluster's families. */
  const inFamilies = (address: string): string[] =>
    families.map((family) => (family === 'IPv4' ? address : `fd00::${address.replaceAll('.', ':')}`));
  const changed = (): void => {
    listed = undefined;
  };

  function machine(node: string): Machine {
    const found = machines.get(node);
    if (!found) throw new Error(`The model has no node ${node}.`);
    return found;
  }

  /** Replaces the pod, if there is one. */
  function startAgent(node: string, network: Network, problem?: string): void {
    if (network === 'host' && layout.noHostAgents) return;
    const addresses = network === 'host' ? [machine(node).address] : inFamilies(nextAddress('10.244'));
    const name = `agent-${network}-${++serial}`;
    const pod = { namespace: 'whydns', name, uid: name, node, network, addresses, createdAt: clock.now() };
    agents.set(agentId(pod), {
      pod: { ...pod, ready: !problem, terminating: false, restarts: 0, problem },
      process: problem ? 'stopped' : 'running',
    });
    changed();
  }

  function addNode(name: string, readySince: number): void {
    const address = nextAddress('172.16');
    const addresses = [
      { type: 'InternalIP', address },
      { type: 'Hostname', address: name },
    ];
    const labels = { 'kubernetes.io/hostname': name, pool: machines.size % 4 === 3 ? 'edge' : 'main' };
    const info = { name, labels, addresses, podCidrs: [], kubeletPort: PORTS.kubelet, readySince };
    machines.set(name, { address, info: { ...info, ready: true, leaving: false } });
    changed();
  }

  function addReplica(node: string): Replica {
    const replica = { node, addresses: inFamilies(nextAddress('10.244')), pod: `coredns-${serial}`, ready: true };
    replicas.add(replica);
    changed();
    return replica;
  }

  function setService(namespace: string, name: string, changedAt: number, address = nextAddress('10.97')): void {
    const spec = { namespace, name, clusterIps: inFamilies(address), ports: [], selector: {} };
    services.set(`${name}.${namespace}.svc.${domain}`, { ...spec, endpoints: [], readyEndpoints: 1, changedAt });
    changed();
  }

  const hostList = Array.from({ length: layout.hosts ?? 0 }, (_, index): HostInfo => {
    const sources = [ingress({ addresses: [INGRESS_ADDRESS] })];
    return { name: `h${index}.example.com`, namespace: 'shop', sources, changedAt: longAgo };
  });

  const dnsConfig = {
    corefile: `.:${dnsPort} {\n kubernetes ${domain}\n forward . /etc/resolv.conf\n health {\n lameduck 5s\n }\n loop\n}`,
    corefileChangedAt: longAgo,
  };
  const servicePorts = (layout.servicePorts ?? []).map((port) => ({
    port,
    services: [`shop/port${port}`],
    serviceCount: 1,
    nodes: ['n2'],
  }));
  const policies = layout.policies === 'unreadable' ? undefined : (layout.policies ?? []);

  const setupFailures = new Map<string, SetupFailure>();

  const readyReplicas = (): Replica[] => [...replicas].filter(({ ready, node }) => ready && machine(node).info.ready);

  function list(): Inventory {
    const ports = [{ name: 'dns', port: PORTS.dns, protocol: 'UDP' }];
    const endpoints = readyReplicas().flatMap(({ addresses, ...replica }) =>
      addresses.map((address) => ({ ...replica, address, ports: [{ name: 'dns', port: dnsPort, protocol: 'UDP' }] })),
    );
    const tcp = (port: number) => [{ name: '', port, protocol: 'TCP' }];
    const backed: Record<string, Partial<ServiceInfo>> = {
      'kube-dns': { ports, endpoints },
      kubernetes: {
        ports: tcp(PORTS.api),
        endpoints: [{ address: API_ADDRESS, ready: true, ports: tcp(PORTS.apiServer) }],
      },
      [OWN_SERVICE]: { ports: tcp(PORTS.echo) },
    };
    return {
      loaded: true,
      gaps: [],
      ...(layout.noHostAgents && { noHostAgents: true }),
      ...(layout.noSystemRoles && { noSystemRoles: true }),
      namespace: 'whydns',
      aggregatorNode,
      nodes: [...machines.values()].map(({ info }) => ({ ...info })),
      services: [...services.values()].map((each) => ({ ...each, ...backed[each.name] })),
      agentPods: [...agents.values()].map(({ pod }) => ({ ...pod })),
      daemonSetProblems: {},
      hosts: hostList,
      setupFailures: [...setupFailures.values()],
      ...{ servicePorts, policies, webhooks: layout.webhooks },
      dnsPods: (layout.noSystemRoles ? [] : [...replicas]).map(({ pod, node, addresses, ready }) => ({
        ...{ namespace: 'kube-system', name: pod, uid: pod, node, addresses, createdAt: longAgo },
        ...{
          ready,
          terminating: false,
          restarts: 0,
          labels: {},
          ...dnsConfig,
        },
      })),
    };
  }

  for (let index = 1; index <= layout.nodes; index++) {
    addNode(`n${index}`, longAgo);
    for (const network of NETWORKS) startAgent(`n${index}`, network);
  }
  for (let index = 1; index <= (layout.windowsNodes ?? 0); index++) {
    addNode(`win${index}`, longAgo);
    machine(`win${index}`).info.unsupported = 'a Windows node';
  }
  setService('default', 'kubernetes', longAgo, '10.96.0.1');
  setService('whydns', OWN_SERVICE, longAgo, '10.96.0.21');
  if (layout.nodeCache !== 'instead') {
    for (const node of layout.replicas ?? ['n1', 'n2']) addReplica(node);
    setService('kube-system', 'kube-dns', longAgo, DNS_SERVICE);
  }
  for (let index = 1; index <= (layout.services ?? 3); index++) setService('shop', `web${index}`, longAgo);

  return {
    ...{ domain, dnsPort, dnsAddresses: inFamilies(DNS_SERVICE), inFamilies },
    ...{ layout, clock, aggregatorNode, machines, agents, replicas, services, cached, dnsConfig },
    ...{ machine, readyReplicas, addNode, addReplica, startAgent, setService },
    setupFailures,
    hosts: new Set(hostList.map(({ name }) => name)),
    /** Call after changing anything that the API shows. */
    changed,
    inventory(): Inventory {
      listed ??= list();
      return listed;
    },
  };
}
