// What an agent saw on its way from a host's authority to its web server. The schema documents each field.
import type { Dns01Observation } from './dns01-observation.ts';
import type { Ending } from './fault.ts';
import type { HttpResult, TlsResult } from './web-steps.ts';

export interface HostLookup {
  server: string;
  name: string;
  /** Unset where the agent could not tell. */
  ending?: Ending;
  detail: string;
  rcode: number;
  addresses: string[];
  alias: string;
  ttl: number;
  soaZone: string;
  soaServer: string;
}

export interface CaaLookup {
  name: string;
  fromAuthority: boolean;
  ending?: Ending;
  rcode: number;
  records: string[];
}

export interface Hop {
  url: string;
  address: string;
  ending?: Ending;
  detail: string;
  connected: boolean;
  status: number;
  location: string;
  body: 'exact' | 'trailing-whitespace' | 'other';
  bodyBytes: number;
  loginForm: boolean;
}

export type FetchEnd =
  | 'response'
  | 'no-response'
  | 'loop'
  | 'too-many'
  | 'invalid-location'
  | 'other-port'
  | 'no-such-host'
  | 'lookup-failed'
  | 'forbidden-address'
  | 'private-address';

export interface Fetch {
  address: string;
  hops: Hop[];
  /** Unset for one that a newer agent knows and we do not. */
  end?: FetchEnd;
  port443?: Ending;
  worksWithProxyLine: boolean;
  asSelfCheck?: Fetch;
  asCa?: Fetch;
}

export interface Page {
  hops: Hop[];
  unknownHost?: Hop;
}

export interface HttpsVisit {
  address: string;
  /** Of the TCP handshake. Unset where the address was not dialled. */
  ending?: Ending;
  tls?: TlsResult;
  http?: HttpResult;
}

export interface HostObservation {
  /** When the run began, on the aggregator's clock. Unset in evidence that an earlier version saved. */
  at?: number;
  pod?: HostLookup;
  authority?: HostLookup;
  others: HostLookup[];
  caa: CaaLookup[];
  /** Unset where it was not asked for, or the agent is too old for it. */
  dns01?: Dns01Observation;
  ownAddresses: string[];
  fetches: Fetch[];
  /** Unset where none was asked for, no address took a connection, or the agent is too old. */
  pages?: Page[];
  /** Unset where no address was fetched, or the agent is too old to visit one. */
  https?: HttpsVisit[];
  /** The latest run, this one included, in which a filter refused the CA's or cert-manager's user agent. */
  refusedAt?: number;
}
