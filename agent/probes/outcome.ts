import {
  type DnsAnswer,
  type HostResult,
  type HttpResult,
  type Inspection,
  type Load,
  Reason,
  type Reload,
  type TlsResult,
} from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Dialer, Endpoint } from '../basics/dialer.ts';
import { type FailureReason, reasonOf } from './error-reason.ts';
import type { Surroundings } from './surroundings.ts';

const MAX_DETAIL_LENGTH = 200;

export interface Failure {
  reason: FailureReason;
  detail: string;
}

export interface Outcome {
  reason: Reason;
  detail?: string;
  dns?: DnsAnswer;
  host?: HostResult;
  runs?: number;
  lost?: number;
  responder?: string;
  replySource?: string;
  seenAs?: string;
  largestPacketBytes?: number;
  inspection?: Inspection;
  httpStatus?: number;
  connected?: boolean;
  reload?: Reload;
  load?: Load;
  tls?: TlsResult;
  http?: HttpResult;
}

export interface ProbeContext {
  target: Endpoint;
  dialer: Dialer;
  /** Left out where probes run outside an agent. */
  self?: Surroundings;
  /** Settles when the run has to give up, with the reason. */
  expiry: Promise<Failure>;
  /** Filled in by exchanges, so that the agent's own work before and after is not taken for the network's. */
  wire?: WireTimes;
}

/** By `performance.now()`. Undefined where the run began, or ended, with something other than a fresh UDP socket. */
export interface WireTimes {
  firstSentAtMs: number | undefined;
  lastHeardAtMs: number | undefined;
}

/** The shape of every probe. What goes wrong is an outcome, never an exception. */
export type Prober<Spec> = (spec: Spec, context: ProbeContext) => Promise<Outcome>;

/** Such a run is neither a reply nor a loss. */
export function saysNothing({ reason }: Outcome): boolean {
  return reason === Reason.STALLED || reason === Reason.LOCAL_ERROR || reason === Reason.UNSUPPORTED;
}

export function clipDetail(detail: string | undefined): string | undefined {
  return detail?.slice(0, MAX_DETAIL_LENGTH);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function failureOf(error: unknown): Failure {
  return { reason: reasonOf(error), detail: messageOf(error) };
}

export function malformed(detail: string): Failure {
  return { reason: Reason.MALFORMED, detail };
}

export function localError(detail: string): Failure {
  return { reason: Reason.LOCAL_ERROR, detail };
}

export function unsupported(what: string): Failure {
  return { reason: Reason.UNSUPPORTED, detail: `this agent does not know ${what}` };
}

export interface Run extends Outcome {
  /** By `performance.now()`. */
  startedAtMs: number;
  /** From the first packet to the last, with any handshake and fallback. */
  rttUs: number;
}
