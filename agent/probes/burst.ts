import { setTimeout as sleep } from 'node:timers/promises';
import { type Probe, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Run } from './run-probe.ts';

const MAX_RUNS = 200;
const MAX_GAP_MS = 100;
const SAYS_NOTHING: readonly Reason[] = [Reason.STALLED, Reason.LOCAL_ERROR, Reason.UNSUPPORTED];

/** Many runs as one result, so that a rate of loss can be judged. */
export async function runBurst(probe: Probe, runOnce: () => Promise<Run>, signal?: AbortSignal): Promise<Run> {
  const opening = runOnce();
  const started = [opening];
  while (started.length < Math.min(probe.runs, MAX_RUNS) && !signal?.aborted) {
    await sleep(Math.min(probe.runGapMs, MAX_GAP_MS));
    started.push(runOnce());
  }
  const all = await Promise.all(started);
  const first = await opening;
  // Leaving out only the runs that were spoilt would leave out only losses.
  const spoilt = all.find(({ reason }) => SAYS_NOTHING.includes(reason));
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
