import { type HostResult, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { Dialer } from '../../basics/dialer.ts';
import { type Failure, failureOf, type Outcome, type ProbeContext } from '../outcome.ts';
import { type HostContext, OUT_OF_TIME } from './context.ts';
import { plainName } from './names.ts';
import { createRateLimit } from './rate-limit.ts';
import { loadUndici } from './response.ts';
import { createZoneCache } from './zone-cache.ts';

const DEFAULT_STEP_TIMEOUT_MS = 2000;

type Shared = Pick<HostContext, 'zones' | 'rateLimit'>;

/** An agent has one dialer, so this lasts across its sessions and is not shared with other agents in the process. */
const sharedByDialer = new WeakMap<Dialer, Shared>();

function sharedFor(dialer: Dialer): Shared {
  const shared = sharedByDialer.get(dialer) ?? { zones: createZoneCache(), rateLimit: createRateLimit() };
  sharedByDialer.set(dialer, shared);
  return shared;
}

/** Runs the steps of one probe of a host, and ends those that are left when its time is up. */
export async function runSteps(
  spec: { name: string; stepTimeoutMs: number; usesHttp: boolean },
  { target, dialer, expiry }: ProbeContext,
  follow: (context: HostContext) => Promise<HostResult>,
): Promise<Outcome> {
  let end = (): void => {};
  const context: HostContext = {
    ...sharedFor(dialer),
    host: plainName(spec.name),
    cache: target,
    dialer,
    stepTimeoutMs: spec.stepTimeoutMs || DEFAULT_STEP_TIMEOUT_MS,
    expiry: new Promise((resolve) => {
      end = () => {
        context.ended = OUT_OF_TIME;
        resolve(OUT_OF_TIME);
      };
    }),
  };
  // After a plain timeout, the steps that did finish are still worth reporting.
  let interruption: Failure | undefined;
  expiry.then((failure) => {
    if (failure.reason !== Reason.TIMEOUT) interruption = failure;
    end();
  });
  try {
    // Loading blocks the event loop, which a step under way would take for a stall.
    if (spec.usesHttp) await loadUndici();
    const host = await follow(context);
    return interruption ?? context.stall ?? { reason: Reason.ANSWERED, host };
  } catch (error) {
    return failureOf(error);
  } finally {
    end();
  }
}
