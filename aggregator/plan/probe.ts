import type { HostInfo } from '../inventory/host-info.ts';
import type { Network } from '../inventory/inventory.ts';
import type { RecordType, Settings, Target } from '../settings.ts';

export type Transport = 'udp' | 'tcp';

/** Where a probe starts. For those that the aggregator runs itself, the agent that they are about. */
export interface Origin {
  node: string;
  network: Network;
}

interface Common extends Origin {
  /** Names the path rather than its addresses, so that it outlives a pod. */
  id: string;
}

/** To the agent on another node, or from a host agent to the pod agent beside it. */
export interface EchoProbe extends Common {
  kind: 'echo';
  peer: string;
  address: string;
  port: number;
  transport: Transport;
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
  /** The first of the agent's resolv.conf, cluster DNS's Service address, or one of its pods. */
  role: 'nameserver' | 'service' | 'replica';
  address: string;
  port: number;
  /** Of a replica. */
  node?: string;
  pod?: string;
}

export interface Question {
  /**
   * cluster: the API's own Service, which always exists. service: any other, checked against the API.
   * outside: a random label under the outside name. suffix: one under a search domain.
   * host: an ingress host, as the node resolves it. extra: a name from the config.
   */
  purpose: 'cluster' | 'service' | 'outside' | 'suffix' | 'node-name' | 'host' | 'extra';
  name: string;
  type: RecordType;
  /** What the API says the answer is. */
  expected?: string[];
  /** When that last changed. */
  changedAt?: number;
  /** The node whose name this is, and the names that a resolver would try for it, in order. */
  owner?: string;
  candidates?: string[];
}

export interface DnsProbe extends Common, Question {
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
export type AgentProbe = EchoProbe | ConnectProbe | LookupProbe;
export type Probe = AgentProbe | LocalProbe;

export interface PlannedProbe {
  probe: Probe;
  everyMs: number;
  /** Takes turns with its runner's other rotating probes, so `everyMs` is only a least period. */
  rotating: boolean;
}

// The authority, the cache, a connection and a slow response, one after the other.
const HOST_STEPS = 6;

export function agentId({ node, network }: Origin): string {
  return `${node}/${network}`;
}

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
  return purpose === 'outside' || purpose === 'suffix';
}

/** Whether it is likely to reach an upstream resolver, which is not ours to load. */
export function leavesCluster(probe: Probe): boolean {
  return probe.kind === 'dns' && probe.purpose !== 'cluster' && probe.purpose !== 'service';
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
  if (a.kind === 'target' && b.kind === 'target') return a.target.status === b.target.status;
  if (a.kind === 'host' && b.kind === 'host') {
    const [one, other] = [a.host.acme?.challenge, b.host.acme?.challenge];
    const sameChallenge = one?.token === other?.token && one?.presented === other?.presented;
    return a.cachePolicy === b.cachePolicy && a.host.changedAt === b.host.changedAt && sameChallenge;
  }
  return !('address' in a && 'address' in b) || (a.address === b.address && a.port === b.port);
}

interface Peer extends Origin {
  address: string;
  port: number;
}

export function echoProbe({ node, network }: Origin, to: Peer, transport: Transport): EchoProbe {
  const id = `${node}/${network} echo ${transport} ${agentId(to)}`;
  return { kind: 'echo', id, node, network, peer: to.node, address: to.address, port: to.port, transport };
}

export function connectProbe({ node, network }: Origin, to: Peer, target: ConnectProbe['target']): ConnectProbe {
  const id = `${node}/${network} connect ${target} ${to.node}`;
  return { kind: 'connect', id, node, network, peer: to.node, address: to.address, port: to.port, target };
}

export function dnsProbe(
  { node, network }: Origin,
  server: DnsServer,
  question: Question,
  transport: Transport = 'udp',
): DnsProbe {
  const via = server.role === 'replica' ? server.address : server.role;
  const id = `${node}/${network} dns ${transport} ${via} ${question.purpose} ${question.type} ${question.name}`;
  return { kind: 'dns', id, node, network, server, transport, ...question };
}

export function reportProbe({ node, network }: Origin): LocalProbe {
  return { kind: 'report', id: `${node}/${network} report`, node, network };
}

export function kubeletDialProbe(node: string, pod: string): LocalProbe {
  return { kind: 'kubelet-dial', id: `${node} kubelet-dial`, node, network: 'host', pod };
}

export function heartbeatProbe(node: string): LocalProbe {
  return { kind: 'heartbeat', id: `${node} heartbeat`, node, network: 'host' };
}
