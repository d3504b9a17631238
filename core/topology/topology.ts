import { groupBy, majority, memoized } from '../basics/collections.ts';
import { type Family, familyOf } from '../basics/names.ts';
import type { AgentState } from '../cluster/agent-state.ts';
import type { AgentPod, Inventory, Network, NodeInfo } from '../cluster/inventory.ts';
import { agentId, type Origin } from '../cluster/origin.ts';
import type { Settings } from '../cluster/settings.ts';
import type { Peer } from '../probes/probe.ts';
import { parseResolvConf, type ResolverConfig } from '../resolvers/resolv-conf.ts';
import { type ClusterDns, findClusterDns, inFamily } from './cluster-dns.ts';

export const NETWORKS: readonly Network[] = ['pod', 'host'];

/** The networks on which every node should have an agent. */
function agentNetworks({ noHostAgents }: Inventory): readonly Network[] {
  return noHostAgents ? ['pod'] : NETWORKS;
}

/** An agent that should exist: what the API says of it, joined with what it said itself. */
export interface Member extends Origin {
  pod?: AgentPod;
  state?: AgentState;
  reporting: boolean;
  /** Its resolv.conf as glibc reads it. */
  resolver?: ResolverConfig;
  /** Set while it can be expected to answer echoes. */
  echo?: Peer;
}

/** An agent that has said which resolver it has. */
export type Asker = Member & Required<Pick<Member, 'resolver'>>;

export interface Topology {
  /** The nodes that are Ready, staying, and able to run an agent. */
  nodes: Map<string, NodeInfo>;
  members: Map<string, Member>;
  dns: ClusterDns;
  /** Of the pods' addresses above, and of cluster DNS's. */
  family: Family;
  /** In a dual-stack cluster, the same with the addresses of the other family. Hosts keep theirs. */
  secondFamily?: Topology;
}

export function isActive(node: NodeInfo): boolean {
  return node.ready && !node.leaving && node.unsupported === undefined;
}

export function internalAddress({ addresses }: NodeInfo): string | undefined {
  const ofType = (wanted: string): string | undefined => addresses.find(({ type }) => type === wanted)?.address;
  return ofType('InternalIP') ?? ofType('ExternalIP');
}

function echoTarget(pod: AgentPod | undefined, state: AgentState | undefined): Member['echo'] {
  const address = pod?.addresses[0];
  if (!pod || !address || pod.terminating || state?.podUid !== pod.uid) return undefined;
  // A silent agent stays a target while its kubelet vouches for it: it may only be cut off.
  const listens = state.facts.echoPort > 0 && !state.saidGoodbye && (state.reporting || pod.ready);
  return listens
    ? { node: pod.node, network: pod.network, address, port: state.facts.echoPort, identity: state.facts.identity }
    : undefined;
}

/** An agent that never got through to say its port is taken to use that of the others. */
function presumedEchoTarget(pod: AgentPod | undefined, state: AgentState | undefined, port?: number): Member['echo'] {
  const address = pod?.addresses[0];
  if (!pod?.ready || !address || !port || pod.terminating || state?.podUid === pod.uid) return undefined;
  return { node: pod.node, network: pod.network, address, port };
}

/** Of several, as during a rollout, the newest that is staying. */
function podsByAgent({ agentPods }: Inventory): Map<string, AgentPod> {
  const pods = new Map<string, AgentPod>();
  for (const pod of agentPods) {
    const id = agentId(pod);
    const other = pods.get(id);
    if (!other || (+pod.terminating - +other.terminating || other.createdAt - pod.createdAt) < 0) pods.set(id, pod);
  }
  return pods;
}

/** What one topology leaves for the next, in which a member that has not changed is then the same object. */
export interface Carried {
  members: ReadonlyMap<string, Member>;
  /** By the text of resolv.conf. Nearly all nodes have the same. */
  resolvers: Map<string, ResolverConfig>;
  usualPorts: Partial<Record<Network, number>>;
}

export const nothingCarried = (): Carried => ({ members: new Map(), resolvers: new Map(), usualPorts: {} });

/** `carried` only saves work, and is brought up to date. */
export function buildTopology(inventory: Inventory, agents: AgentState[], carried = nothingCarried()): Topology {
  if (carried.resolvers.size > 2 * carried.members.size) Object.assign(carried, nothingCarried());
  const { members: before, resolvers } = carried;
  const nodes = new Map<string, NodeInfo>();
  for (const node of inventory.nodes) if (isActive(node)) nodes.set(node.name, node);
  const pods = podsByAgent(inventory);
  const states = new Map<string, AgentState>();
  for (const state of agents) states.set(agentId(state), state);
  const resolverOf = (text: string): ResolverConfig => {
    const config = resolvers.get(text) ?? parseResolvConf(text, 'glibc');
    resolvers.set(text, config);
    return config;
  };

  const members = new Map<string, Member>();
  const podResolvers: ResolverConfig[] = [];
  for (const network of agentNetworks(inventory)) {
    const listening = agents.filter((state) => state.network === network && state.facts.echoPort > 0);
    const usualPort = majority(listening.map(({ facts }) => facts.echoPort));
    const hasSamePort = carried.usualPorts[network] === usualPort;
    carried.usualPorts[network] = usualPort;
    for (const node of nodes.keys()) {
      const id = agentId({ node, network });
      const state = states.get(id);
      const pod = pods.get(id);
      let member = before.get(id);
      if (!member || member.pod !== pod || member.state !== state || !hasSamePort) {
        member = {
          node,
          network,
          pod,
          state,
          reporting: state?.reporting ?? false,
          resolver: state && resolverOf(state.facts.resolvConf),
          echo: echoTarget(pod, state) ?? presumedEchoTarget(pod, state, usualPort),
        };
      }
      members.set(id, member);
      if (network === 'pod' && member.resolver) podResolvers.push(member.resolver);
    }
  }
  carried.members = members;

  const dns = findClusterDns(inventory, podResolvers);
  const podAgents = inventory.agentPods.filter(({ network }) => network === 'pod');
  const family = familyOf(
    dns.serviceServer?.address ?? podAgents.find(({ addresses }) => addresses[0])?.addresses[0] ?? '',
  );
  if (!podAgents.some(({ addresses }) => addresses.length > 1)) return { nodes, members, dns, family };
  const other = family === 'IPv4' ? 'IPv6' : 'IPv4';
  const secondFamily: Topology = {
    nodes,
    members: withPodAddresses(members, other),
    dns: inFamily(dns, other),
    family: other,
  };
  return { nodes, members: withPodAddresses(members, family), dns, family, secondFamily };
}

const withAddressOf = (family: Family) =>
  memoized((member: Member): Member => {
    const address = member.pod?.addresses.find((each) => familyOf(each) === family);
    return { ...member, echo: member.echo && address ? { ...member.echo, address } : undefined };
  });
const IN_FAMILY = { IPv4: withAddressOf('IPv4'), IPv6: withAddressOf('IPv6') };

function withPodAddresses(members: Map<string, Member>, family: Family): Map<string, Member> {
  const result = new Map<string, Member>();
  for (const [id, member] of members)
    result.set(id, member.network === 'host' || !member.echo ? member : IN_FAMILY[family](member));
  return result;
}

const membersByNode = memoized((members: Topology['members']) => {
  const byNode = { pod: new Map<string, Member>(), host: new Map<string, Member>() };
  for (const member of members.values()) byNode[member.network].set(member.node, member);
  return byNode;
});

export function memberAt({ members }: Topology, node: string | undefined, network: Network): Member | undefined {
  return node === undefined ? undefined : membersByNode(members)[network].get(node);
}

/** The networks on which this node should have an agent that reports, and has none. */
export function silentNetworks(topology: Topology, node: string): Network[] {
  return NETWORKS.filter((network) => memberAt(topology, node, network)?.reporting === false);
}

const membersByNetwork = memoized((members: Topology['members']) =>
  groupBy(members.values(), ({ network }) => network),
);

export function membersOn({ members }: Topology, network: Network): Member[] {
  return membersByNetwork(members).get(network) ?? [];
}

/** The name of a pod on that node whose log the API server can be asked for. */
export function dialPodOf(topology: Topology, node: string): string | undefined {
  return NETWORKS.map((network) => memberAt(topology, node, network)?.pod).find((pod) => pod?.ready && !pod.terminating)
    ?.name;
}

/** Nodes of different pools are not meant to reach each other. */
export function poolOf({ nodes }: Topology, { poolLabels }: Settings, node: string | undefined): string {
  return poolLabels.length === 0 ? '' : poolLabels.map((key) => nodes.get(node ?? '')?.labels[key]).join();
}

const silentNodes = memoized((members: Topology['members']) => {
  const silent = { pod: new Set<string>(), host: new Set<string>() };
  for (const { node, network, reporting } of members.values()) if (!reporting) silent[network].add(node);
  return silent;
});

/** For walking a whole plan: what is planned for an agent can run as long as that agent reports. */
export function reportsIn({ members }: Topology): (agent: Origin) => boolean {
  const { pod, host } = silentNodes(members);
  if (pod.size + host.size === 0) return () => true;
  return ({ node, network }) => !(network === 'pod' ? pod : host).has(node);
}

export function ownsAddress({ addresses }: NodeInfo, address: string): boolean {
  return addresses.some((each) => each.address === address);
}
