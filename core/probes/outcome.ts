import type { Family } from '../basics/names.ts';
import type { DnsAnswer } from './answer.ts';
import type { Ending } from './fault.ts';
import type { HostObservation } from './observation.ts';
import type { HttpResult, TlsResult } from './web-steps.ts';

export type { HttpResult, TlsResult };

/** An agent's own network stack. What it could not read is unset. */
export interface Inspection {
  forwards: Partial<Record<Family, boolean>>;
  bridgeNetfilter?: boolean;
  bridgeNetfilterIpv6?: boolean;
  conntrack?: { count: number; max: number; drops: number; insertFailed: number };
  /** With an empty prefix where none leads to the address. */
  route?: { prefix: string; device: string; deviceIsBridge: boolean; vxlanMac?: string };
  arrivedAgoMs?: number;
}

/** By how much a DNS replica's counters rose within a span. The schema documents each field. */
export interface Load {
  spanMs: number;
  queries: number;
  servfail: number;
  refused: number;
  rejected: number;
  upstreamReplies: number;
  upstreamSeconds: number;
  failedHealthChecks: number;
}

/** What only some probes report. The schema documents each field. */
export interface Particulars {
  burst?: { runs: number; lost: number };
  responder?: string;
  replySource?: string;
  seenAs?: string;
  largestBytes?: number;
  inspection?: Inspection;
  httpStatus?: number;
  connected?: boolean;
  reload?: 'loaded' | 'failed' | 'unsure';
  load?: Load;
  tls?: TlsResult;
  http?: HttpResult;
}

export interface Outcome {
  /** When the run began, on the aggregator's clock. */
  at: number;
  ending: Ending;
  rttMs: number;
  answer?: DnsAnswer;
  host?: HostObservation;
  more?: Particulars;
  detail?: string;
}
