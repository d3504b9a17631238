// The layers of the model. A fault is a value with a hook for each layer that it disturbs.
import type { Origin, Transport } from '../../aggregator/plan/probe.ts';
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
  /** The node of the replica that a new flow to the Service address is sent to. */
  service?(client: Place): string | undefined;
  replica?(node: string, name: string): Reply | undefined;
  /** Asked by replicas, hosts and the API server. */
  upstream?(asker: Place, name: string): Reply | undefined;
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
