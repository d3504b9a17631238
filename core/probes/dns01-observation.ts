// What an agent saw of a DNS-01 record. The schema documents each field.
import type { Ending } from './fault.ts';

export interface TxtAnswer {
  server: string;
  address: string;
  /** Unset where the agent could not tell. */
  ending?: Ending;
  detail: string;
  rcode: number;
  authoritative: boolean;
  values: number;
  hasKey: boolean;
  alias: string;
  ttl: number;
  soaZone: string;
  soaServer: string;
  serial: number;
}

export interface Dns01View {
  aliases: string[];
  wildcard: boolean;
  loops: boolean;
  firstZone: string;
  zone: string;
  servers: TxtAnswer[];
  failure: string;
}

export interface Dns01Observation {
  delegated: Dns01View;
  local?: Dns01View;
  cached?: TxtAnswer;
}
