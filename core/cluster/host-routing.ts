// Whether a controller has taken an ingress host's object, and where that object sends requests.

/** Why a controller may not have taken the object. Only `refused` and `host-taken` are certain without a request. */
export type Unadmitted =
  /** `classes` are a few of the cluster's IngressClasses. */
  | { why: 'no-class'; classes: string[]; defaultClass?: string }
  | { why: 'unknown-class'; classes: string[]; name: string; byAnnotation: boolean }
  /** `holder` names the other object, where whydns can see it. */
  | { why: 'host-taken'; holder?: string; path?: string; said?: string }
  /** An older Ingress of the same class has the host and an address, and this one has none. */
  | { why: 'host-shared'; holder: string }
  | { why: 'refused'; gateway?: string; said: string }
  | { why: 'no-gateway' | 'no-listener'; gateway: string }
  | { why: 'no-status'; gateway?: string };

export interface BackendRef {
  namespace: string;
  service: string;
  /** The Service's port, by number or name. Unset where any will do. */
  port?: number | string;
}

export interface BackendFault {
  lacks: 'service' | 'port' | 'endpoint';
  summary: string;
  evidence: string[];
  fix: string;
}

export interface Backend extends BackendRef {
  /** A port that the Service has: the one that is meant or, failing that, its first. */
  servicePort?: number;
  /** `fine` where it has a ready endpoint. Unset for an ExternalName, and where Services cannot be read. */
  state?: 'fine' | BackendFault;
}

export interface PathRule<Target = Backend> {
  /** Of a pattern, the literal text that it begins with. */
  path: string;
  exact?: boolean;
  backends: Target[];
}

/** The annotations that decide whether Traefik makes a router for an Ingress, and on which ports. */
export interface TraefikRouter {
  entryPoints: string[];
  middlewares: string[];
}

export interface HostRouting {
  router?: TraefikRouter;
  unadmitted?: Unadmitted;
  /** The `spec.controller` of its IngressClass. */
  controller?: string;
  rules?: PathRule[];
  /** What an HTTPRoute's status says of a backend that its Gateway cannot use. */
  unresolved?: string;
}
