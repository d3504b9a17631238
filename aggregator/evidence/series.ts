import type { HostObservation } from '../hosts/observation.ts';
import type { Family } from '../names.ts';
import type { Probe } from '../plan/probe.ts';

export interface DnsRecord {
  name: string;
  type: string;
  ttl: number;
  data: string;
}

export interface DnsAnswer {
  name: string;
  rcode: number;
  authoritative: boolean;
  recursionAvailable: boolean;
  truncated: boolean;
  answers: DnsRecord[];
  authorities: DnsRecord[];
  additionals: DnsRecord[];
}

export const RCODE = { noError: 0, servfail: 2, nxdomain: 3, refused: 5 } as const;

const NO_REPLY = ['timeout', 'refused', 'unreachable', 'closed'] as const;

/** How a run ended, before anyone has asked whether the answer is right. */
export type Ending = 'answered' | (typeof NO_REPLY)[number] | 'malformed' | 'silent' | 'dial-error';

/** An agent's own network stack. What it could not read is unset. */
export interface Inspection {
  forwards: Partial<Record<Family, boolean>>;
  bridgeNetfilter?: boolean;
  conntrack?: { count: number; max: number; drops: number; insertFailed: number };
  /** With an empty prefix where none leads to the address. */
  route?: { prefix: string; device: string; deviceIsBridge: boolean };
  arrivedAgoMs?: number;
}

/** What only some probes report. The schema documents each field. */
export interface Particulars {
  burst?: { runs: number; lost: number };
  responder?: string;
  replySource?: string;
  largestBytes?: number;
  inspection?: Inspection;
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

export type Fault =
  | Exclude<Ending, 'answered'>
  | 'servfail'
  | 'dns-refused'
  | 'dns-error'
  | 'nxdomain'
  | 'nodata'
  | 'wrong-answer'
  | 'wrong-responder'
  | 'table-full'
  | 'broken-link';

export interface Sample extends Omit<Outcome, 'ending'> {
  /** Absent on success. */
  fault?: Fault;
}

/** The recent runs of one probe, oldest first. */
export interface Series {
  probe: Probe;
  /** Set while it is in the plan. The rest are follow-ups: evidence, but nothing to explain. */
  everyMs?: number;
  samples: Sample[];
  /** The start and length of the present run of failures, which may be longer than `samples`. */
  failingSince?: number;
  failures: number;
  lastOkAt?: number;
  lastFailedAt?: number;
}

/** Fewer may be lost packets: at 1% loss, three in a row come once in a million. */
export const FAILURES_TO_CONFIRM = 3;

/** A burst that loses no more than this share has passed. */
export const NOTABLE_LOSS = 0.02;

/** When its latest run began. Of a series that passes, this spares the walk to its samples. */
export function lastSampledAt({ failures, lastOkAt, samples }: Series): number | undefined {
  return (failures === 0 ? lastOkAt : undefined) ?? samples.at(-1)?.at;
}

export function isNoReply(fault: Fault | undefined): boolean {
  return NO_REPLY.some((each) => each === fault);
}

/** The resolver gave no usable answer, as opposed to a wrong one. */
export function isUnresolved(fault: Fault | undefined): boolean {
  return isNoReply(fault) || fault === 'servfail' || fault === 'dns-refused' || fault === 'dns-error';
}

export function recordsOf(answer: DnsAnswer | undefined, type: string): string[] {
  return answer?.answers.filter((record) => record.type === type).map(({ data }) => data) ?? [];
}
