import type { SweepRequest } from '../plan/focus.ts';
import { examineAsked, withServiceFindings } from './asked-services.ts';
import { createBudget } from './budget.ts';
import type { Assessment, Monitor } from './monitor.ts';
import { withRecurring } from './recurring.ts';
import { type Progress, SWEEP_BURST_SECONDS, sweep } from './sweep.ts';
import { withOpenFindings } from './unfinished.ts';
import type { World } from './world.ts';

export const MAX_CONCURRENT_SWEEPS = 4;

export interface RunningSweep extends Progress {
  /** Whatever its caller chose, to find it again. */
  id: string;
  startedAt: string;
}

export interface Sweeps {
  /**
   * Undefined while the most sweeps that may run at once are running. After `signal` aborts, it rejects within a tick.
   * `deadline` is in timeouts, for a caller that cannot wait as long as usual.
   */
  start(request: SweepRequest, id: string, signal?: AbortSignal, deadline?: number): Promise<Assessment> | undefined;
  running(): RunningSweep[];
}

/** All sweeps draw on one budget, so that a crowd of worried people cannot deepen an outage. */
export function createSweeps(world: World, monitor?: Pick<Monitor, 'recurring' | 'tracked'>): Sweeps {
  const budget = createBudget(SWEEP_BURST_SECONDS);
  const running = new Set<RunningSweep>();
  return {
    running: () => [...running],
    start(request, id, signal, deadline) {
      if (running.size >= MAX_CONCURRENT_SWEEPS) return undefined;
      const entry = { id, startedAt: new Date(world.situation().now).toISOString(), planned: 0, done: 0, undecided: 0 };
      running.add(entry);
      const examined = examineAsked(world, request);
      const onProgress = (progress: Progress): void => {
        // This comes before each tick's probes, so none more is sent.
        signal?.throwIfAborted();
        Object.assign(entry, progress);
      };
      return sweep(world, request, budget, onProgress, deadline)
        .then((swept) => (monitor ? withRecurring(swept, monitor.recurring()) : swept))
        .then((swept) => withOpenFindings(swept, monitor?.tracked() ?? [], world.steady?.().series))
        .then(async (swept) => {
          const snapshot = { ...swept.snapshot, suspectServices: await examined };
          return withServiceFindings({ ...swept, snapshot }, request);
        })
        .finally(() => running.delete(entry));
    },
  };
}
