import { setTimeout as sleep } from 'node:timers/promises';
import { type Probe, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Dialer } from '../basics/dialer.ts';
import { createPool, type Pool } from '../basics/pool.ts';
import type { Run } from '../probes/outcome.ts';
import { saysNothing } from '../probes/outcome.ts';

const MAX_RUNS = 200;
const MAX_GAP_MS = 100;
/** On a dead path every run holds a socket until it times out. Further bursts wait their turn. */
export const MAX_BURSTS = 32;

/** An agent has one dialer. The schedule's own pools bound the queue. */
const pools = new WeakMap<Dialer, Pool>();

async function burst(probe: Probe, runOnce: () => Promise<Run>, signal?: AbortSignal): Promise<Run> {
  const opening = runOnce();
  const started = [opening];
  while (started.length < Math.min(probe.runs, MAX_RUNS) && !signal?.aborted) {
    await sleep(Math.min(probe.runGapMs, MAX_GAP_MS));
    started.push(runOnce());
  }
  const all = await Promise.all(started);
  const first = await opening;
  // Leaving out only the runs that were spoilt would leave out only losses.
  const spoilt = all.find(saysNothing);
  if (spoilt) return spoilt;
  const answered = all.filter(({ reason }) => reason === Reason.ANSWERED).sort((a, b) => a.rttUs - b.rttUs);
  const typical = answered[answered.length >> 1] ?? first;
  const replySource = answered.find((run) => run.replySource)?.replySource;
  return {
    ...typical,
    replySource,
    startedAtMs: first.startedAtMs,
    runs: all.length,
    lost: all.length - answered.length,
  };
}

/** Many runs as one result, so that a rate of loss can be judged. */
export function runBurst(
  probe: Probe,
  dialer: Dialer,
  runOnce: () => Promise<Run>,
  signal?: AbortSignal,
): Promise<Run> {
  const pool = pools.get(dialer) ?? createPool(MAX_BURSTS, Number.POSITIVE_INFINITY);
  pools.set(dialer, pool);
  return new Promise((resolve, reject) => pool.submit(() => burst(probe, runOnce, signal).then(resolve, reject)));
}
