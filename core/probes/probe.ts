// Probes as plain data. What each kind means is in core/kinds/.
import type { HostInfo } from '../cluster/host-info.ts';
import type { Origin } from '../cluster/origin.ts';
import type { RecordType, Settings, Target } from '../cluster/settings.ts';

export type Transport = 'udp' | 'tcp';

interface Common extends Origin {
  /** Names the path rather than its addresses, so that it outlives a pod. */
  id: string;
}

interface Repeatable {
  /** Set for a burst, which makes one sample of this many runs. */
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
  target: 'kubelet' | 'agent' | 'unused-port' | 'ingress' | 'api' | 'own-service' | 'service-port';
}

/** Asks a program on the agent's own node whether it is healthy. */
export interface HealthProbe extends Common {
  kind: 'health';
  address: string;
  port: number;
}

/** Asks a DNS replica on the agent's own node whether its Corefile loaded. The port is that of its metrics. */
export interface ReloadProbe extends Common {
  kind: 'reload';
  replica: DnsServer;
  port: number;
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

/** Why a name is asked. */
export type Purpose =
  // The API's own Service, which always exists.
  | 'cluster'
  // The same name, in other ways: by socket style, from the host network, as AAAA, under the pod's own idea of the domain.
  | 'unconnected'
  | 'long-lived'
  | 'paired'
  | 'from-host'
  | 'aaaa'
  | 'own-domain'
  // A random label in the cluster's own zone, which only a replica that has read the API can deny.
  | 'absent'
  // Any other Service, checked against the API.
  | 'service'
  // A random label under the outside name, from a pod and from a host; and one under a search domain.
  | 'outside'
  | 'host-outside'
  | 'suffix'
  | 'aaaa-outside'
  // The same random label over TCP, and as one of many that measure loss.
  | 'outside-tcp'
  | 'outside-loss'
  // A random label under a zone that the Corefile forwards to servers of its own.
  | 'zone'
  // From a pod straight to the upstream, to see whether pods get out of the cluster.
  | 'egress'
  // Put to each upstream, to compare them.
  | 'upstream'
  | 'node-name'
  // An ingress host, as the node resolves it.
  | 'host'
  // A name from the config.
  | 'extra';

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
  /** Which of the long-lived sockets, or of the queries that measure loss. */
  slot?: number;
}

export interface DnsProbe extends Common, Question, Repeatable {
  kind: 'dns';
  server: DnsServer;
  transport: Transport;
}

/** Asks whether this agent has been heard from. */
export interface ReportProbe extends Common {
  kind: 'report';
}

/** Asks whether the API server can reach this node's kubelet, by requesting the log of a pod there. */
export interface KubeletDialProbe extends Common {
  kind: 'kubelet-dial';
  pod: string;
}

/** Asks whether the API server can reach a port of the pod agent on this node, by using its proxy to that pod. */
export interface PodDialProbe extends Common {
  kind: 'pod-dial';
  pod: string;
  port: number;
}

/** Asks when this node's kubelet last renewed its Lease. */
export interface HeartbeatProbe extends Common {
  kind: 'heartbeat';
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
  /** Looks at the DNS-01 record even with no Challenge, and so with no key. */
  showsDns01?: boolean;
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

/** Tries one address and port once, for `whydns reach`. The schema documents the fields. */
export interface ReachProbe extends Common {
  kind: 'reach';
  address: string;
  port: number;
  transport: Transport;
  url?: string;
  dnsName?: string;
  connectTimeoutMs: number;
  answerTimeoutMs: number;
}

/** Those that ask a resolver. */
export type LookupProbe = DnsProbe | HostProbe | TargetProbe;
export type AgentProbe = EchoProbe | ConnectProbe | HealthProbe | ReloadProbe | InspectProbe | ReachProbe | LookupProbe;
/** Those that the aggregator runs itself. */
export type LocalProbe = ReportProbe | KubeletDialProbe | PodDialProbe | HeartbeatProbe;
export type Probe = AgentProbe | LocalProbe;

export interface PlannedProbe {
  probe: Probe;
  everyMs: number;
  /** Takes turns with its runner's other rotating probes, so `everyMs` is only a least period. */
  rotating: boolean;
}

const SPARSE_AFTER_ROUNDS = 6;

const WITH_RANDOM_LABEL = new Set<Purpose>([
  'absent',
  'outside',
  'host-outside',
  'outside-tcp',
  'outside-loss',
  'suffix',
  'zone',
]);

export function hasRandomLabel({ purpose }: Question): boolean {
  return WITH_RANDOM_LABEL.has(purpose);
}

/** Whether a cluster-wide budget makes it run so seldom that the agents must not all start it at once. */
export function isSparse({ everyMs }: PlannedProbe, { roundMs }: Settings): boolean {
  return everyMs > SPARSE_AFTER_ROUNDS * roundMs;
}

export interface Peer extends Origin {
  address: string;
  port: number;
  identity?: string;
}

/** Keeps the ids of one path's two address families apart. */
export const familyMark = (address: string): string => (address.includes(':') ? ' v6' : '');

/** Joins the words, since a string made by a template keeps each of its pieces and takes three times the memory. */
export const idOf = (...words: string[]): string => words.join(' ');
