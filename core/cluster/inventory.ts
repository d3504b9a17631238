// What the Kubernetes API says, cut down to plain data. Times are milliseconds since the epoch,
// names are lower case with no final dot, and IPv6 addresses are in their RFC 5952 form.

import type { Family } from '../basics/names.ts';
import type { HostInfo } from './host-info.ts';
import type { Carriage, NetworkFacts } from './network-facts.ts';
import type { Policy } from './network-policy.ts';
import type { ServicePort, Webhook } from './ports.ts';

export type Network = 'pod' | 'host';

export interface NodeInfo {
  name: string;
  labels: Record<string, string>;
  /** `status.addresses`, in order. */
  addresses: { type: string; address: string }[];
  podCidrs: string[];
  kubeletPort: number;
  ready: boolean;
  /** When it joined or last became Ready. */
  readySince: number;
  /** Being deleted, shut down or removed by an autoscaler. A cordon alone is not that. */
  leaving: boolean;
  /** It changes with each boot. */
  bootId?: string;
  /** Why no agent can run there, such as "a Windows node". */
  unsupported?: string;
  /** The address that its tunnel uses, where the network plugin writes that on the Node, with the annotation's key. */
  tunnel?: { address: string; annotation: string };
  /** The MAC addresses that flannel announces for its VXLAN devices, in lower case. */
  tunnelMacs?: Partial<Record<Family, string>>;
  /** The network plugin that has left its marks on the Node. */
  carriage?: Carriage;
}

export interface Endpoint {
  address: string;
  ready: boolean;
  node?: string;
  pod?: string;
  /** Its own name under a headless Service. */
  hostname?: string;
  /** Set while its pod is being deleted. One that is still serving gets traffic if no endpoint is ready. */
  terminating?: 'serving' | 'stopped';
  /** The backend's own ports, which need not be the Service's. */
  ports: { name: string; port: number; protocol: string }[];
}

export interface ServiceInfo {
  namespace: string;
  name: string;
  uid?: string;
  /** Empty for a headless or ExternalName Service. */
  clusterIps: string[];
  externalName?: string;
  ports: { name: string; port: number; protocol: string }[];
  selector: Record<string, string>;
  /** Listed only where they are used: for a headless Service, one with port 53, and the API's. */
  endpoints: Endpoint[];
  readyEndpoints: number;
  /** When what DNS should answer for it last changed. */
  changedAt: number;
  /** When the number of its ready backends was last seen to change. */
  backendsChangedAt?: number;
}

export interface PodInfo {
  namespace: string;
  name: string;
  uid: string;
  /** Where it runs or, for a DaemonSet's pod that is not scheduled, where it is meant to. */
  node: string;
  addresses: string[];
  createdAt: number;
  ready: boolean;
  terminating: boolean;
  restarts: number;
  /** Kubernetes' own words for why it does not run, such as "ImagePullBackOff: …". Not for a normal start. */
  problem?: string;
  /** How its container last ended, such as "OOMKilled" or "Error, exit code 1: …". */
  lastExit?: string;
}

export interface AgentPod extends PodInfo {
  network: Network;
}

/** A pod in the namespace of cluster DNS that is selected by a Service with port 53. */
export interface DnsPod extends PodInfo {
  labels: Record<string, string>;
  /** From the ConfigMap that it mounts. */
  corefile?: string;
  /** The name of that ConfigMap. */
  corefileIn?: string;
  /** When that ConfigMap was last written. */
  corefileChangedAt?: number;
}

/** A pod whose network its node has failed to set up several times in a row, by the kubelet's Events. It may run by now. */
export interface SetupFailure {
  node: string;
  namespace: string;
  pod: string;
  attempts: number;
  firstAt: number;
  lastAt: number;
  /** The container runtime's latest words. */
  error: string;
}

/** What the install leaves out on purpose. */
export interface Restrictions {
  noHostAgents?: boolean;
  /** Cluster DNS's pods and Corefile, and the nodes' Leases, cannot be read. */
  noSystemRoles?: boolean;
}

/** Never changed in place: a list keeps its identity until something in it changes. */
export interface Inventory extends Restrictions {
  /** False until Nodes, Services, EndpointSlices and agent pods have each been listed or denied. */
  loaded: boolean;
  /** Set while one of those four has been denied from the start. */
  incomplete?: true;
  /** Set while the API server is out of reach, or a watch is broken. */
  staleSince?: number;
  /** When the API server last came back from more than a brief absence. */
  regainedAt?: number;
  /** What could not be read and why, such as a denied permission. */
  gaps: { resource: string; reason: string }[];
  namespace: string;
  aggregatorNode: string;
  nodes: NodeInfo[];
  services: ServiceInfo[];
  agentPods: AgentPod[];
  /** Why a DaemonSet cannot create its pods, from its FailedCreate Events. */
  daemonSetProblems: Partial<Record<Network, string>>;
  dnsPods: DnsPod[];
  /** Ingress hosts, by name. */
  hosts: HostInfo[];
  /** By port. */
  servicePorts?: ServicePort[];
  webhooks?: Webhook[];
  /** The NetworkPolicies in our own namespace. Unset while they cannot be read. */
  policies?: Policy[];
  /** The latest first. */
  setupFailures?: SetupFailure[];
  /** Unset without the system roles, and in evidence that an earlier release saved. */
  network?: NetworkFacts;
}
