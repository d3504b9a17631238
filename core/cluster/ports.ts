// The ports of other people's pods that must be reachable. whydns tries them on its own pods instead.

/** A TCP port on which the pods behind some Services listen. */
export interface ServicePort {
  port: number;
  /** The first few, each as `namespace/name`. */
  services: string[];
  serviceCount: number;
  /** A few of the nodes that those pods run on. */
  nodes: string[];
}

/** An admission webhook or an aggregated API, both of which the API server calls. */
export interface Webhook {
  kind: 'ValidatingWebhookConfiguration' | 'MutatingWebhookConfiguration' | 'APIService';
  /** The name of the object that registers it. */
  object: string;
  name: string;
  /** An aggregated API has none. */
  failurePolicy?: 'Fail' | 'Ignore';
  /** Set while the API server itself says that it reaches this aggregated API. */
  available?: true;
  /** `namespace/name:port` of its Service, or `host:port` of its URL. */
  calledAt: string;
  /** A few of the pods that serve it, or why there is none on the pod network. */
  backends: { node: string; port: number }[] | 'outside' | 'host-network' | 'none-ready';
}
