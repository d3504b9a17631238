import type { HostSource } from '../../../core/cluster/host-info.ts';
import type { HostRouting } from '../../../core/cluster/host-routing.ts';
import type { IssuerChoice, NamedIssuer } from './annotations.ts';
import type { ObjectRecord, Remark } from './objects.ts';
import type { RuleRecord } from './rules.ts';

/** An Ingress, HTTPRoute, Gateway or Route, with the hosts that it serves. */
export interface SourceRecord extends ObjectRecord {
  hosts: ServedHost[];
}

export interface ServedHost extends Pick<HostRouting, 'unadmitted' | 'unresolved' | 'router'> {
  name: string;
  addresses: string[];
  targets: string[];
  tlsSecret?: string;
  tlsNamespace?: string;
  tls?: HostSource['tls'];
  /** Its annotations ask for a certificate, from an issuer of any kind. */
  asks?: { issuer?: NamedIssuer; lacksTlsEntry?: boolean };
  /** How a Route ends TLS, which it may do with no Secret. */
  tlsMode?: string;
  /** What annotations ask cert-manager for. The name may be a wildcard over this host. */
  wish?: IssuerChoice & { name: string };
  conditions: Remark[];
  /** Whose Events count besides the source's own. */
  gateways?: ObjectRecord[];
  rules?: RuleRecord[];
  ingressClass?: { name: string; byAnnotation: boolean };
  /** Annotations give it only some of the requests for its paths, as a canary's do. */
  conditional?: boolean;
}

export interface Serving {
  source: SourceRecord;
  host: ServedHost;
}
