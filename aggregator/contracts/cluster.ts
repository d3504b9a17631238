import type { ObjectRef } from '../../core/cluster/host-info.ts';
import type { Inventory, Network } from '../../core/cluster/inventory.ts';
import type { ServiceDirectory } from '../../core/services/facts.ts';
import type { Directory } from '../../proto/gen/whydns/v1/agent_pb.ts';

/** Whom a token speaks for. */
export interface AgentIdentity {
  node: string;
  network: Network;
  podName: string;
  podUid: string;
}

/** `retry` marks a token that may yet turn out good: its key or its pod is not known so far. */
export type Admission = { identity: AgentIdentity } | { refusal: string; retry: boolean };

/** How reading one byte of a pod's log through the API server ended. */
export type KubeletDial =
  | { outcome: 'answered' }
  // The API server took the request and reported this error, or never answered it.
  | { outcome: 'failed'; message: string }
  | { outcome: 'timeout' }
  // Says nothing about the node: the API server is away, throttles or denies us, or the pod is gone.
  | { outcome: 'unknown'; message: string };

/** How the API server's proxy to a port of one of our pods ended. */
export type PodDial =
  // The pod's kernel answered. Nothing listens there, so that is as a rule a refusal.
  | { outcome: 'open' }
  | { outcome: 'silent' }
  | { outcome: 'unreachable'; message: string }
  // Asking again will tell no more: we may not use the proxy, or its error does not say how far it got.
  | { outcome: 'inconclusive'; message: string }
  // The API server is away or throttles us, or the pod is gone.
  | { outcome: 'unknown' };

export interface Credentials {
  /** The gRPC server's key and certificate, as PEM. */
  serverKey: string;
  serverCertificate: string;
  apiToken: string;
  directory: Directory;
}

export interface ClusterEvent {
  regarding: ObjectRef;
  type: 'Normal' | 'Warning';
  reason: string;
  note: string;
}

/** All that the aggregator needs from Kubernetes. No promise here rejects. */
export interface Cluster {
  /** Cheap, and the same object until something changes. */
  inventory(): Inventory;
  services: ServiceDirectory;
  /** The same object until a renewal. */
  credentials(): Credentials;
  /** `address` is where the call came from. It proves nothing, and only decides whose turn it is. */
  admit(token: string, address?: string): Promise<Admission>;
  dialKubelet(agentPodName: string, timeoutMs: number): Promise<KubeletDial>;
  dialPod(agentPodName: string, port: number, timeoutMs: number): Promise<PodDial>;
  /** The `renewTime` of the node's Lease, if it can be read. */
  readHeartbeat(node: string, timeoutMs: number): Promise<string | undefined>;
  /** Writes these keys to the ConfigMap `whydns-report`, and says whether that worked. */
  saveReport(data: Record<string, string>): Promise<boolean>;
  /** What that ConfigMap held when we started. */
  savedAtStart: Record<string, string>;
  /** The key config.yaml of the ConfigMap `whydns-config`: empty if there is none, undefined until that is known. */
  config(): string | undefined;
  recordEvent(event: ClusterEvent): Promise<void>;
}
