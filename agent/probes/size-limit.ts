import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { startDeadline } from './deadline.ts';
import { type Failure, type Outcome, saysNothing } from './outcome.ts';

/** Larger than an echo with no padding, and smaller than any link's MTU. */
const SMALL_PACKET_BYTES = 96;
/** Sizes tried at once. Three steps cover a jumbo frame. */
const SIZES_PER_STEP = 24;
const LEAST_STEP_MS = 200;

type Send = (packetBytes: number, expiry: Promise<Failure>) => Promise<Outcome>;

/** Finds the largest packet that is answered, up to `mostBytes`. */
export async function findLimit(mostBytes: number, expiry: Promise<Failure>, send: Send): Promise<Outcome> {
  const startedAtMs = performance.now();
  const small = await send(SMALL_PACKET_BYTES, expiry);
  if (small.reason !== Reason.ANSWERED) return small;
  const stepMs = Math.max(LEAST_STEP_MS, 4 * (performance.now() - startedAtMs));
  let expired: Failure | undefined;
  void expiry.then((failure) => {
    expired = failure;
  });

  let passes = SMALL_PACKET_BYTES;
  let atMost = mostBytes;
  while (passes < atMost) {
    const stride = Math.ceil((atMost - passes) / SIZES_PER_STEP);
    const sizes = Array.from({ length: Math.ceil((atMost - passes) / stride) }, (_, index) => atMost - index * stride);
    const step = startDeadline(stepMs);
    const stepExpiry = Promise.race([step.expiry, expiry]);
    // Each size twice, since one lost packet would move the limit. A size that has passed shows that the path lives.
    const outcomes = await Promise.all(
      [...sizes, passes, ...sizes, passes].map(async (bytes) => ({ bytes, ...(await send(bytes, stepExpiry)) })),
    );
    step.clear();
    const alive = outcomes.some(({ reason }) => reason === Reason.ANSWERED);
    const spoilt = expired ?? outcomes.find(saysNothing) ?? (alive ? undefined : outcomes.at(-1));
    if (spoilt) return { reason: spoilt.reason, detail: spoilt.detail };
    passes = Math.max(passes, ...outcomes.flatMap(({ bytes, reason }) => (reason === Reason.ANSWERED ? bytes : [])));
    atMost = Math.min(atMost, ...sizes.flatMap((bytes) => (bytes > passes ? bytes - 1 : [])));
  }
  return { ...small, largestPacketBytes: passes };
}
