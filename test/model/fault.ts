// The layers of the model. A fault is a value with a hook for each layer that it disturbs.

import type { Family } from '../../core/basics/names.ts';
import type { Origin } from '../../core/cluster/origin.ts';
import type { Inspection, Load } from '../../core/probes/outcome.ts';
import type { Purpose, Transport } from '../../core/probes/probe.ts';
import type { Cluster } from './cluster.ts';

export interface Place extends Origin {
  role: 'agent' | 'aggregator' | 'replica' | 'kubelet' | 'api-server';
}

export interface Packet {
  from: Place;
  to: Place;
  transport: Transport;
  /** The server's port, in the reply too. */
  port: number;
  /** Left out, it is small. */
  bytes?: number;
  family?: Family;
}

export interface Query {
  name: string;
  type: string;
  transport: Transport;
  purpose?: Purpose;
}

/** A list holds the addresses of a NOERROR, and may be empty. */
export type Reply = 'silence' | 'servfail' | 'refused' | 'nxdomain' | string[];

/** A packet hook returns true to drop it. Any other returns undefined to leave things as they are. */
export interface Fault {
  /** Every packet between two nodes. */
  underlay?(packet: Packet): boolean;
  /** Those between two nodes of a flow to a pod. A pod's flow to a host is not encapsulated. */
  overlay?(packet: Packet): boolean;
  /** Every packet, within a node too, as a firewall or a NetworkPolicy sees it. */
  filter?(packet: Packet): boolean;
  /** Milliseconds added to any packet. */
  delay?(packet: Packet): number;
  /** The node of the replica that a new flow to the Service address is sent to. */
  service?(client: Place): string | undefined;
  /** What becomes of a flow to the Service address that is sent to a replica on that node. */
  proxy?(client: Place, backend: string, query: Query): 'dropped' | 'untranslated' | undefined;
  /** Whether a connection to the API's Service, or to our own, finds no working rule. */
  lacksRules?(client: Place, target: string): boolean;
  proxyHealth?(node: string): 'absent' | 'dropped' | 'hung' | 'unhealthy' | undefined;
  /** Told of every query that an agent sends. */
  sent?(client: Place, server: string): void;
  /** The cache on a node, in a layout that has one. */
  cache?(node: string, name: string): Reply | undefined;
  replica?(node: string, name: string, type: string): Reply | undefined;
  /** Asked by replicas, hosts and the API server. */
  upstream?(asker: Place, name: string, type: string, server: string): Reply | undefined;
  upstreamDelayMs?: number;
  /** Whether this query is lost on its way to the upstream. A replica sends it once more, after 2 s. */
  losesUpstream?(asker: Place, transport: Transport): boolean;
  /** What the metrics of the replica on that node show. */
  reload?(node: string): 'failed' | 'unsure' | 'closed' | undefined;
  /** What the replica on that node does in a second, where it is not idle. */
  load?(node: string): Partial<Load> | undefined;
  kernel?(node: string): Partial<Inspection> | undefined;
  /** The source address that an echo between pods on those nodes arrives with, where it is not its own. */
  seenAs?(from: string, to: string): string | undefined;
  lacksRoute?(from: string, to: string): boolean;
  /** What a node's kubelet tells its pods. */
  kubelet?(node: string): { nameserver?: string; domain?: string } | undefined;
  /** The HTTP status that a configured target gives a pod on that node, where it is not 200. */
  target?(node: string): number | undefined;
  /** The search domains that a node passes on to its pods. */
  search?(node: string): string[] | undefined;
  /** Changes the cluster's objects, and returns how to undo that. */
  stage?(cluster: Cluster): () => void;
}

export function firstOf<T>(faults: Iterable<Fault>, hook: (fault: Fault) => T | undefined): T | undefined {
  for (const fault of faults) {
    const result = hook(fault);
    if (result) return result;
  }
  return undefined;
}
