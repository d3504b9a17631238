// What the agents saw on the way to one target, as plain data. The route returns it, so that the command can judge
// it again with what only the caller may read.
import type { Family } from '../../basics/names.ts';
import type { Target } from '../../basics/target.ts';
import type { Origin } from '../../cluster/origin.ts';
import type { Explanation } from '../../explain/explanation.ts';
import type { Ending } from '../../probes/fault.ts';
import type { HttpResult, TlsResult } from '../../probes/outcome.ts';
import type { Finding } from '../../report/finding.ts';
import type { ServiceFacts, ServicePortFacts } from '../../services/facts.ts';

export type Protocol = 'TCP' | 'UDP';

/** One TCP handshake, or one UDP datagram. */
export interface Dial {
  from: Origin;
  address: string;
  port: number;
  /** Unset where it was not tried, or the agent gave no result. `detail` then says why. */
  ending?: Ending;
  ms?: number;
  detail?: string;
}

/** The one request for a URL. Its TLS and HTTP steps are set as far as it got. */
export interface Visit extends Dial {
  tls?: TlsResult;
  http?: HttpResult;
}

/** An address at which a program should be listening. */
export interface ReachBackend {
  address: string;
  /** Its own port, which need not be the Service's. */
  port: number;
  /** Unset for an address outside the cluster, and where whydns cannot tell. */
  node?: string;
  pod?: string;
  /** Of that pod. */
  namespace?: string;
  /** It has no known node, yet its address is a private one, in a cluster whose pod ranges whydns does not know. */
  mayBePod?: boolean;
  /** Its address is a node's own. */
  onHost: boolean;
  /** From the agent that stands in for the caller. Policies apply to that agent as to any other pod. */
  direct: Dial;
  /** From the host agent on its own node, which NetworkPolicy always admits. Tried only where `direct` failed. */
  control?: Dial;
}

/** Whether the caller's agent reaches the agent on a backend's node. No tenant's policy covers either of them. */
export interface Crossing {
  node: string;
  family: Family;
  /** To the port on which that agent listens. Like the next, it is unset where the backends there answered. */
  open?: boolean;
  /** To the backends' port. The agent refuses it, which shows that packets went both ways. */
  samePort?: boolean;
  /** Between the host agents of the two nodes. */
  hosts?: boolean;
  /** Unset unless a small packet was answered. */
  fullSize?: boolean;
}

/** How the target leads to its backends. */
export type Way =
  | 'cluster-ip'
  | 'node-port'
  | 'load-balancer'
  | 'headless'
  // One pod's name under a headless Service.
  | 'pod-name'
  // An address in the cluster that is no Service's.
  | 'pod'
  | 'node'
  | 'outside';

export interface Destination {
  way: Way;
  /** What the caller connects to: the target itself, or what its name resolves to. */
  addresses: string[];
  /** Unset where none was given, and the Service has no single port to stand for it. */
  port?: number;
  /** With at most 1,000 of its endpoints, the sampled ones first. */
  service?: ServiceFacts;
  /** Unset where the Service lacks the port. */
  servicePort?: ServicePortFacts;
  /** The ExternalName Service through which the name led here, as NAMESPACE/NAME. */
  alias?: string;
  /** How many backends could get the caller's traffic. `backends` may be a sample of them. */
  backendCount: number;
}

export interface Measurement {
  generatedAt: string;
  target: Target;
  protocol: Protocol;
  caller: { node: string; namespace: string; hostNetwork: boolean };
  /** The agent that stands in for the caller. */
  agent: Origin & { namespace: string; pod?: string; addresses: string[] };
  /** Unset for an address. */
  lookup?: Explanation;
  /** Unset where the name leads nowhere. */
  destination?: Destination;
  /** To the Service's own addresses, several times each, since each connection may go to another backend. */
  fronts: Dial[];
  backends: ReachBackend[];
  crossings: Crossing[];
  /** Set for a URL. */
  web?: Visit;
  /** Whether the Service proxy on the caller's node calls itself healthy. Unset where none answers. */
  proxyHealthy?: boolean;
  /** To the `otherPorts` of the request. */
  otherPorts?: Dial[];
  /** The open findings about the cluster, with those of a sweep where the path gave cause for one. Not all bear on it. */
  clusterFindings: Finding[];
}

/** Whether the node's Service rules pick the backend. */
export function isProxied(way: Way): boolean {
  return way === 'cluster-ip' || way === 'node-port' || way === 'load-balancer';
}
