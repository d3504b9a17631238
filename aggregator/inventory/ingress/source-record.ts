import type { IssuerChoice } from './annotations.ts';
import type { ObjectRecord, Remark } from './objects.ts';

/** An Ingress, HTTPRoute, Gateway or Route, with the hosts that it serves. */
export interface SourceRecord extends ObjectRecord {
  hosts: ServedHost[];
}

export interface ServedHost {
  name: string;
  addresses: string[];
  targets: string[];
  tlsSecret?: string;
  /** How a Route ends TLS, which it may do with no Secret. */
  tlsMode?: string;
  /** What annotations ask cert-manager for. The name may be a wildcard over this host. */
  wish?: IssuerChoice & { name: string };
  conditions: Remark[];
  /** Whose Events count besides the source's own. */
  gateways?: ObjectRecord[];
}

export interface Serving {
  source: SourceRecord;
  host: ServedHost;
}
