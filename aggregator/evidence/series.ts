import type { HostObservation } from '../hosts/observation.ts';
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

export const NO_REPLY = ['timeout', 'refused', 'unreachable', 'closed'] as const;

/** How a run ended, before anyone has asked whether the answer is right. */
export type Ending = 'answered' | (typeof NO_REPLY)[number] | 'malformed' | 'silent' | 'dial-error';

export interface Outcome {
  /** When the run began, on the aggregator's clock. */
  at: number;
  ending: Ending;
  rttMs: number;
  answer?: DnsAnswer;
  host?: HostObservation;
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
}

/** Fewer may be lost packets: at 1% loss, three in a row come once in a million. */
export const FAILURES_TO_CONFIRM = 3;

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
