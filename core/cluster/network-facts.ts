// What the Kubernetes API says of the network plugin and the Service proxy.

export type Plugin =
  | 'flannel'
  | 'Calico'
  | 'Canal'
  | 'Cilium'
  | 'Antrea'
  | 'kindnet'
  | 'OVN-Kubernetes'
  | 'Weave Net'
  | 'kube-router'
  | 'Amazon VPC CNI'
  | 'Azure CNI'
  | 'GKE Dataplane V2'
  | 'GKE netd';

export type Product = Plugin | 'kube-proxy';

/** Kept small, since there are two for each node. */
export interface NetworkPod {
  name: string;
  node: string;
  ready: boolean;
  restarts: number;
  /** The hash of the template that it was made from. */
  revision?: string;
  /** Kubernetes' own words for why it does not run. */
  problem?: string;
}

/** A DaemonSet, or the static pods that stand for one. What only the DaemonSet tells is unset if it cannot be read. */
export interface NetworkWorkload {
  role: 'plugin' | 'proxy';
  product: Product;
  namespace: string;
  name: string;
  /** The label selector of its pods, as kubectl takes it. */
  selector?: string;
  generation?: number;
  /** Changes only with the pod template, and so with each rollout. */
  revision?: string;
  images: string[];
  desired?: number;
  ready?: number;
  updated?: number;
  /** Unset where the pods of its namespace cannot be read. */
  pods?: NetworkPod[];
}

/** How a plugin says that it carries traffic between nodes. */
export interface Carriage {
  plugin: Plugin;
  /** In lower case, such as "vxlan". "none" stands for plain routing. */
  backend?: string;
  port?: number;
}

/** What one product's ConfigMap sets. */
export interface NetworkSetting extends Omit<Carriage, 'plugin'> {
  product: Product;
  proxyMode?: string;
  replacesProxy?: boolean;
}

export interface NetworkFacts {
  workloads: NetworkWorkload[];
  settings: NetworkSetting[];
}
