// Answers that several kinds give alike.
import { Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Settings } from '../cluster/settings.ts';
import type { Probe } from '../probes/probe.ts';

// The authority, the cache, a connection and a slow response, one after the other.
const HOST_STEPS = 6;

export const TRANSPORTS = { udp: Transport.UDP, tcp: Transport.TCP } as const;

interface Addressed {
  address: string;
  port: number;
}

export function sameAddress(a: Addressed, b: Addressed): boolean {
  return a.address === b.address && a.port === b.port;
}

export function plainTimeout(_: Probe, { timeoutMs }: Settings): number {
  return timeoutMs;
}

/** For a request that its receiver passes on to another server. */
export function relayedTimeout(_: Probe, { timeoutMs }: Settings): number {
  return Math.round(timeoutMs * 1.5);
}

/** For a probe that resolves a name and then fetches from it. */
export function stepwiseTimeout({ stepTimeoutMs }: { stepTimeoutMs: number }): number {
  return stepTimeoutMs * HOST_STEPS;
}
