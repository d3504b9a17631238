import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type Failure, localError } from './outcome.ts';

/** A timer later than this shows that the process was paused or starved. */
const STALL_MS = 250;

/** The wait is cut into slices, so that a stall in its middle shows too. Healthy probes end within the first. */
const SLICE_MS = 200;

export interface Deadline {
  expiry: Promise<Failure>;
  clear(): void;
}

/** One listener for each signal, since an EventTarget walks its whole list to add or remove one. */
const cancelsBySignal = new WeakMap<AbortSignal, Set<() => void>>();

function cancelsOf(signal: AbortSignal): Set<() => void> {
  const known = cancelsBySignal.get(signal);
  if (known) return known;
  const cancels = new Set<() => void>();
  cancelsBySignal.set(signal, cancels);
  signal.addEventListener('abort', () => {
    for (const cancel of cancels) cancel();
  });
  return cancels;
}

export function startDeadline(timeoutMs: number, signal?: AbortSignal): Deadline {
  const endMs = performance.now() + timeoutMs;
  let worstLateMs = 0;
  let timer: NodeJS.Timeout;
  let expire: (failure: Failure) => void;
  const expiry = new Promise<Failure>((resolve) => {
    expire = resolve;
  });

  function giveUp(): void {
    // The last poll for I/O may itself have stalled.
    worstLateMs = Math.max(worstLateMs, performance.now() - endMs);
    expire(
      worstLateMs > STALL_MS
        ? { reason: Reason.STALLED, detail: `whydns stalled for ${Math.round(worstLateMs)} ms while it waited` }
        : { reason: Reason.TIMEOUT, detail: `no reply in ${timeoutMs} ms` },
    );
  }

  function waitUntil(dueMs: number): void {
    timer = setTimeout(
      () => {
        const nowMs = performance.now();
        worstLateMs = Math.max(worstLateMs, nowMs - dueMs);
        // Immediates run after the poll for I/O, so a reply that has already arrived still wins.
        if (nowMs >= endMs) setImmediate(giveUp);
        else waitUntil(Math.min(endMs, nowMs + SLICE_MS));
      },
      Math.max(1, Math.ceil(dueMs - performance.now())),
    );
  }

  const cancel = (): void => expire(localError('cancelled'));
  if (signal?.aborted) cancel();
  const cancels = signal && cancelsOf(signal).add(cancel);
  waitUntil(Math.min(endMs, performance.now() + SLICE_MS));
  return {
    expiry,
    clear() {
      clearTimeout(timer);
      cancels?.delete(cancel);
    },
  };
}

/** Gives one step of a probe a deadline of its own. A step that `outer` cuts short says nothing about the network. */
export function withinMs<Value>(
  timeoutMs: number,
  outer: Promise<Failure>,
  work: (expiry: Promise<Failure>) => Promise<Value>,
): Promise<Value> {
  const { expiry, clear } = startDeadline(timeoutMs);
  const cutShort = outer.then(({ detail }) => localError(`the probe as a whole ended: ${detail}`));
  return work(Promise.race([expiry, cutShort])).finally(clear);
}
