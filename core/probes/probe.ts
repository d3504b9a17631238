import type { HostInfo } from '../cluster/host-info.ts';
import { agentId, type Origin } from '../cluster/origin.ts';
import type { RecordType, Settings, Target } from '../cluster/settings.ts';

export type Transport = 'udp' | 'tcp';

interface Common extends Origin {
  /** Names the path rather than its addresses, so that it outlives a pod. */
  id: string;
}

interface Repeatable {
  /** Set for a burst: so many runs as one sample. */
  runs?: number;
}

/** To the agent on another node, or from a host agent to the pod agent beside it. */
export interface EchoProbe extends Common, Repeatable {
  kind: 'echo';
  peer: string;
  address: string;
  port: number;
  transport: Transport;
  /** Who should answer. */
  identity?: string;
  /** The size of its IP packets, where they are not small. */
  bytes?: number;
  /** Searches for the largest size that is answered. */
  findsLimit?: boolean;
}

/** Reads the agent's own network stack and, given an address, its route to a peer and the echoes that came from there. */
export interface InspectProbe extends Common {
  kind: 'inspect';
  address: string;
  port: 0;
  sender?: string;
}

export interface ConnectProbe extends Common {
  kind: 'connect';
  peer: string;
  address: string;
  port: number;
  /** At a peer agent's address a refusal is as good as a handshake: the packets went both ways. */
  target: 'kubelet' | 'agent' | 'unused-port' | 'ingress';
}

export interface DnsServer {
  /** The first of the agent's resolv.conf, cluster DNS's Service address, one of its pods, or what they forward to. */
  role: 'nameserver' | 'service' | 'replica' | 'upstream';
  address: string;
  port: number;
  /** Of a replica. */
  node?: string;
  pod?: string;
}

/** Why a name is asked. Each says whether the query is likely to reach an upstream resolver, which is not ours to load. */
const LEAVES_CLUSTER = {
  // The API's own Service, which always exists.
  cluster: false,
  // The same name, in other ways: by socket style, from the host network, as AAAA, under the pod's own idea of the domain.
  unconnected: false,
  'long-lived': false,
  paired: false,
  'from-host': false,
  aaaa: false,
  'own-domain': false,
  // Any other Service, checked against the API.
  service: false,
  // A random label under the outside name, from a pod and from a host; and one under a search domain.
  outside: true,
  'host-outside': true,
  suffix: true,
  'aaaa-outside': true,
  // Put to each upstream, to compare them.
  upstream: true,
  'node-name': true,
  // An ingress host, as the node resolves it.
  host: true,
  // A name from the config.
  extra: true,
} as const;

export type Purpose = keyof typeof LEAVES_CLUSTER;

export interface Question {
  purpose: Purpose;
  name: string;
  type: RecordType;
  /** What the API says the answer is. */
  expected?: string[];
  /** When that last changed. */
  changedAt?: number;
  /** The node whose name this is, and the names that a resolver would try for it, in order. */
  owner?: string;
  candidates?: string[];
  /** Which of the long-lived sockets. */
  slot?: number;
}

export interface DnsProbe extends Common, Question, Repeatable {
  kind: 'dns';
  server: DnsServer;
  transport: Transport;
}

/**
 * Run by the aggregator. report: has this agent been heard from? kubelet-dial: can the API server
 * reach this node's kubelet? heartbeat: when did that kubelet last renew its Lease?
 */
export interface LocalProbe extends Common {
  kind: 'report' | 'kubelet-dial' | 'heartbeat';
  pod?: string;
}

/** One ingress host, from its authority to its web server. The schema documents the fields. */
export interface HostProbe extends Common {
  kind: 'host';
  host: HostInfo;
  /** The pod's resolver. */
  server: DnsServer;
  others: (DnsServer | { role: 'public'; address: string; port: number })[];
  searchNames: string[];
  /** `once`: always, until cache and authority have both denied the name; from then on unless-denied. */
  cachePolicy: 'always' | 'once' | 'unless-denied' | 'if-known';
  fetches: boolean;
  /** For a name that a search list made up, of which only the resolver's answer matters. */
  skipsAuthority?: boolean;
  /** Of the addresses that the asker has itself. */
  families: ('A' | 'AAAA')[];
  allowedRanges: string[];
  stepTimeoutMs: number;
}

export interface TargetProbe extends Common {
  kind: 'target';
  target: Target;
  server: DnsServer;
  stepTimeoutMs: number;
}

/** Those that ask a resolver. */
export type LookupProbe = DnsProbe | HostProbe | TargetProbe;
export type AgentProbe = EchoProbe | ConnectProbe | InspectProbe | LookupProbe;
export type Probe = AgentProbe | LocalProbe;

export interface PlannedProbe {
  probe: Probe;
  everyMs: number;
  /** Takes turns with its runner's other rotating probes, so `everyMs` is only a least period. */
  rotating: boolean;
}

// The authority, the cache, a connection and a slow response, one after the other.
const HOST_STEPS = 6;
const SPARSE_AFTER_ROUNDS = 6;

export function isLocal(probe: Pick<Probe, 'kind'>): probe is LocalProbe {
  return probe.kind === 'report' || probe.kind === 'kubelet-dial' || probe.kind === 'heartbeat';
}

export function isLookup(probe: Probe): probe is LookupProbe {
  return 'server' in probe;
}

/** The aggregator starts each run of these, which is how it keeps all agents' requests to one address in check. */
export function isPacedCentrally(probe: Probe): boolean {
  return isLocal(probe) || 'stepTimeoutMs' in probe;
}

/** Whether it goes to a tenant's servers or names, which are owed restraint. */
export function concernsTenant(probe: Probe): boolean {
  if (probe.kind === 'dns') return probe.purpose === 'host';
  return probe.kind === 'host' || (probe.kind === 'connect' && probe.target === 'ingress');
}

export function hasRandomLabel({ purpose }: Question): boolean {
  return purpose === 'outside' || purpose === 'host-outside' || purpose === 'suffix';
}

export function leavesCluster(probe: Probe): boolean {
  return probe.kind === 'dns' && LEAVES_CLUSTER[probe.purpose];
}

/** An older agent would refuse it or, worse, run a plain probe in its place. */
export function levelOf(probe: Probe): number {
  if (probe.kind === 'echo') return +(probe.runs !== undefined || probe.bytes !== undefined);
  if (probe.kind !== 'dns') return +(probe.kind === 'inspect');
  const { runs, purpose } = probe;
  return +(runs !== undefined || purpose === 'unconnected' || purpose === 'long-lived' || purpose === 'paired');
}

/** Runs so seldom, for the sake of a cluster-wide budget, that all agents must not start it at once. */
export function isSparse({ everyMs }: PlannedProbe, { roundMs }: Settings): boolean {
  return everyMs > SPARSE_AFTER_ROUNDS * roundMs;
}

export function callsApi(probe: Probe): boolean {
  return probe.kind === 'kubelet-dial' || probe.kind === 'heartbeat';
}

export function timeoutOf(probe: Probe, { timeoutMs }: Settings): number {
  if ('stepTimeoutMs' in probe) return probe.stepTimeoutMs * HOST_STEPS;
  return leavesCluster(probe) || callsApi(probe) ? Math.round(timeoutMs * 1.5) : timeoutMs;
}

/** Whether two probes of one id ask the same thing, so that the samples of one hold for the other. */
export function sameTarget(a: Probe, b: Probe): boolean {
  if (a.kind === 'dns' && b.kind === 'dns') {
    return (
      a.server.address === b.server.address &&
      a.server.port === b.server.port &&
      a.changedAt === b.changedAt &&
      a.expected?.join() === b.expected?.join() &&
      a.candidates?.join() === b.candidates?.join()
    );
  }
  if (a.kind === 'echo' && b.kind === 'echo' && a.bytes !== b.bytes) return false;
  if (a.kind === 'target' && b.kind === 'target') return a.target.status === b.target.status;
  if (a.kind === 'host' && b.kind === 'host') {
    const [one, other] = [a.host.acme?.challenge, b.host.acme?.challenge];
    const sameChallenge = one?.token === other?.token && one?.presented === other?.presented;
    return a.cachePolicy === b.cachePolicy && a.host.changedAt === b.host.changedAt && sameChallenge;
  }
  return !('address' in a && 'address' in b) || (a.address === b.address && a.port === b.port);
}

export interface Peer extends Origin {
  address: string;
  port: number;
  identity?: string;
}

const familyMark = (address: string): string => (address.includes(':') ? ' v6' : '');

/** Joined, since a template's result keeps each of its pieces, and takes three times the memory. */
export const idOf = (...words: string[]): string => words.join(' ');

export function echoProbe({ node, network }: Origin, to: Peer, transport: Transport): EchoProbe {
  const { address, port, identity } = to;
  const id = idOf(agentId({ node, network }), 'echo', transport, agentId(to) + familyMark(address));
  return { kind: 'echo', id, node, network, peer: to.node, address, port, transport, identity };
}

export function fullSizeProbe(from: Origin, to: Peer, bytes: number): EchoProbe {
  const small = echoProbe(from, to, 'udp');
  return { ...small, id: idOf(small.id, 'full-size'), bytes };
}

export function connectProbe({ node, network }: Origin, to: Peer, target: ConnectProbe['target']): ConnectProbe {
  const id = idOf(agentId({ node, network }), 'connect', target, to.node + familyMark(to.address));
  return { kind: 'connect', id, node, network, peer: to.node, address: to.address, port: to.port, target };
}

export function inspectProbe({ node, network }: Origin, about?: Peer): InspectProbe {
  const id = idOf(
    agentId({ node, network }),
    about ? `inspect ${agentId(about)}${familyMark(about.address)}` : 'inspect',
  );
  return { kind: 'inspect', id, node, network, address: about?.address ?? '', port: 0, sender: about?.identity };
}

export function dnsProbe(
  { node, network }: Origin,
  server: DnsServer,
  question: Question,
  transport: Transport = 'udp',
): DnsProbe {
  const { role, address } = server;
  const via = role === 'nameserver' ? role : role === 'service' ? `${role}${familyMark(address)}` : address;
  const { purpose, type, name, slot } = question;
  const id = idOf(agentId({ node, network }), 'dns', transport, via, purpose, type, slot ? `${name} ${slot}` : name);
  return { kind: 'dns', id, node, network, server, transport, ...question };
}

export function reportProbe({ node, network }: Origin): LocalProbe {
  return { kind: 'report', id: idOf(agentId({ node, network }), 'report'), node, network };
}

export function kubeletDialProbe(node: string, pod: string): LocalProbe {
  return { kind: 'kubelet-dial', id: idOf(node, 'kubelet-dial'), node, network: 'host', pod };
}

export function heartbeatProbe(node: string): LocalProbe {
  return { kind: 'heartbeat', id: idOf(node, 'heartbeat'), node, network: 'host' };
}
