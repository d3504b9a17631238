// Faults that all look like "DNS times out".
import { isUnder } from '../../core/basics/names.ts';
import { type Cluster, MTU, SECOND_UPSTREAM } from './cluster.ts';
import type { Fault, Packet, Reply } from './fault.ts';
import { around, restartsAgents } from './faults.ts';
import { createRandom } from './random.ts';

const isDns = ({ from, to }: Packet): boolean => from.role === 'replica' || to.role === 'replica';
const touches = (node: string, { from, to }: Packet): boolean => from.node === node || to.node === node;

function chance(share: number, seed = 7): () => boolean {
  const random = createRandom(seed);
  return () => random() < share;
}

export const routesMissing = (node: string, to?: string): Fault => ({
  overlay: (packet) => packet.from.node === node && (to ?? packet.to.node) === packet.to.node,
  lacksRoute: (from, peer) => from === node && peer !== node && (to ?? peer) === peer,
});

export const forwardingOff = (...nodes: string[]): Fault => ({
  underlay: ({ from, to }) => [from, to].some(({ node, network }) => network === 'pod' && nodes.includes(node)),
  upstream: ({ node, network }) => (network === 'pod' && nodes.includes(node) ? 'silence' : undefined),
  kernel: (node) => (nodes.includes(node) ? { forwards: { IPv4: false, IPv6: false } } : undefined),
});

/** As `iptables -P FORWARD DROP` does. A node's packets to its own pods are not forwarded. */
export const forwardPolicyDrops = (...nodes: string[]): Fault => ({
  filter: ({ from, to }) =>
    [from, to].some(({ node, network }) => network === 'pod' && nodes.includes(node)) &&
    (from.node !== to.node || from.network === to.network),
  upstream: forwardingOff(...nodes).upstream,
});

/** Gives each node the tunnel address that `addressOf` makes of its own. */
export const tunnelsUse = (addressOf: (node: string, own: string) => string): Fault => ({
  stage(cluster) {
    for (const [node, { info, address }] of cluster.machines)
      info.tunnel = { address: addressOf(node, address), annotation: 'flannel.alpha.coreos.com/public-ip' };
    cluster.changed();
    return () => undefined;
  },
});

export const mtuLimit = (limit: number, path: (packet: Packet) => boolean): Fault => ({
  overlay: (packet) => (packet.bytes ?? 0) > Math.min(limit, MTU - 1) && path(packet),
});

/** Of UDP packets each way. TCP sends its own again in time. */
export function packetLoss(share: number, path: (packet: Packet) => boolean, layer = 'underlay', seed?: number): Fault {
  const lost = chance(share, seed);
  return { [layer]: (packet: Packet) => packet.transport === 'udp' && path(packet) && lost() };
}

export const rangesOverlap = (a: string, b: string): Fault => ({
  overlay: around(b),
  stage(cluster) {
    for (const [node, { info }] of cluster.machines) {
      const own = `${cluster.agents.get(`${node}/pod`)?.pod.addresses[0]}/32`;
      info.podCidrs = node === a ? [own, '10.250.0.0/20'] : node === b ? [own, '10.250.1.0/24'] : [own];
    }
    cluster.changed();
    return () => {
      for (const { info } of cluster.machines.values()) info.podCidrs = [];
      cluster.changed();
    };
  },
});

export function conntrackFull(node: string): Fault {
  const dropped = chance(0.4);
  let drops = 0;
  return {
    filter: (packet) => packet.transport === 'udp' && touches(node, packet) && dropped() && ++drops > 0,
    kernel: (asked) =>
      asked === node ? { conntrack: { count: 131_072, max: 131_072, drops, insertFailed: 0 } } : undefined,
  };
}

export function proxyDrops(share: number, ...nodes: string[]): Fault {
  const dropped = chance(share);
  return {
    proxy: ({ node }, _, { purpose }) =>
      nodes.includes(node) && purpose !== 'long-lived' && dropped() ? 'dropped' : undefined,
  };
}

export const bridgeNetfilterOff = (node: string): Fault => ({
  proxy: (client, backend) =>
    client.network === 'pod' && client.node === node && backend === node ? 'untranslated' : undefined,
  kernel: (asked) => (asked === node ? { bridgeNetfilter: false } : undefined),
});

export const checksumOffload = (...nodes: string[]): Fault => ({
  proxy: ({ node, network }, backend) =>
    network === 'host' && nodes.includes(node) && backend !== node ? 'dropped' : undefined,
});

export const staleFlow = (node: string): Fault => ({
  proxy: (client, _, { purpose }) => (client.node === node && purpose === 'long-lived' ? 'dropped' : undefined),
});

export function insertRace(node: string, share: number): Fault {
  const lost = chance(share);
  return {
    proxy: (client, _, { purpose, type }) =>
      client.node === node && purpose === 'paired' && type === 'AAAA' && lost() ? 'dropped' : undefined,
  };
}

/** The replica there misses a Service that is made from now on. */
export function replicaLosesApi(...nodes: string[]): Fault {
  return {
    replica: (node, name) => (nodes.includes(node) && name.startsWith('fresh.shop.') ? 'nxdomain' : undefined),
    stage(cluster: Cluster) {
      cluster.setService('shop', 'fresh', cluster.clock.now());
      return () => undefined;
    },
  };
}

export const replicaUnsynced = (at: string): Fault => ({
  replica: (node, name) => (node === at && isUnder(name, 'cluster.local') ? 'servfail' : undefined),
});

export const slowPath = (node: string, ms: number): Fault => ({
  delay: (packet) => (around(node)(packet) ? ms / 2 : 0),
});
export const slowReplica = (node: string, ms: number): Fault => ({
  delay: ({ from }) => (from.role === 'replica' && from.node === node ? ms : 0),
});
/** Runs in short bursts, so that a query waits for anything up to `ms`. */
export function throttledReplica(node: string, ms: number): Fault {
  const random = createRandom(11);
  return { delay: ({ from }) => (from.role === 'replica' && from.node === node ? random() * ms : 0) };
}
export const slowUpstream = (upstreamDelayMs: number): Fault => ({ upstreamDelayMs });

export const dnsTcpDropped = (path: (packet: Packet) => boolean): Fault => ({
  filter: (packet) => packet.transport === 'tcp' && isDns(packet) && path(packet),
});

export const secondUpstreamDenies = (denied: string): Fault => ({
  upstream: (_, name, __, server) => (server === SECOND_UPSTREAM && name === denied ? 'nxdomain' : undefined),
});

export const replicasAnswerAaaa = (reply: Reply): Fault => ({
  replica: (_, __, type) => (type === 'AAAA' ? reply : undefined),
});
export const upstreamAnswersAaaa = (reply: Reply): Fault => ({
  upstream: (_, __, type) => (type === 'AAAA' ? reply : undefined),
});

export const kubeletGives = (given: { nameserver?: string; domain?: string }, ...nodes: string[]): Fault => ({
  kubelet: (node) => (nodes.includes(node) ? given : undefined),
  stage: restartsAgents(...nodes),
});

export const cacheAnswers = (reply: Reply, ...nodes: string[]): Fault => ({
  cache: (node) => (nodes.includes(node) ? reply : undefined),
});

export const hostResolverAnswers = (reply: Reply, ...nodes: string[]): Fault => ({
  upstream: ({ node, network }) => (network === 'host' && nodes.includes(node) ? reply : undefined),
});
