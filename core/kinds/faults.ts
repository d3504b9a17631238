// The steps of judging an outcome that several kinds share.
import { RCODE } from '../probes/answer.ts';
import { NOTABLE_LOSS } from '../probes/burst.ts';
import type { Fault } from '../probes/fault.ts';
import type { HostObservation } from '../probes/observation.ts';
import type { Outcome } from '../probes/outcome.ts';

/** The fault of a run that got no reply, or of a burst that lost too many. */
export function judgeDelivery({ ending, more }: Outcome): Fault | undefined {
  if (ending !== 'answered') return ending;
  const burst = more?.burst;
  return burst && burst.lost > burst.runs * NOTABLE_LOSS ? 'timeout' : undefined;
}

export function judgeRcode(rcode: number): Fault | undefined {
  if (rcode === RCODE.servfail) return 'servfail';
  if (rcode === RCODE.refused) return 'dns-refused';
  return rcode === RCODE.noError || rcode === RCODE.nxdomain ? undefined : 'dns-error';
}

/** A lookup that fails outright gets a DNS fault, so that the causes of cluster DNS may claim it first. */
export function judgePodLookup({ pod }: HostObservation): Fault | undefined {
  const ending = pod?.ending ?? 'answered';
  return ending === 'answered' ? judgeRcode(pod?.rcode ?? RCODE.noError) : ending;
}
