import type { SweepRequest } from '../plan/focus.ts';
import { examineAsked, withServiceFindings } from './asked-services.ts';
import { createBudget } from './budget.ts';
import { type CompleteProgress, offerOfMore, sweepCompletely } from './complete-sweep.ts';
import type { Assessment, Monitor } from './monitor.ts';
import { withRecurring } from './recurring.ts';
import { type Progress, type Swept, sweep } from './sweep.ts';
import { SWEEP_BURST_SECONDS } from './sweep-rates.ts';
import { withOpenFindings } from './unfinished.ts';
import { inTurns, type World } from './world.ts';

export const MAX_CONCURRENT_SWEEPS = 4;

/** Only a complete sweep has the optional fields, and it always has its stage. */
export interface RunningSweep extends Progress, Partial<Omit<CompleteProgress, keyof Progress>> {
  /** Whatever its caller chose, to find it again. */
  id: string;
  startedAt: string;
}

export interface Sweeps {
  /**
   * Undefined while the most sweeps that may run at once are running, of which only one may be complete.
   * After `signal` aborts, it rejects within a tick.
   * `deadline` is in timeouts, for a caller that cannot wait as long as usual.
   */
  start(request: SweepRequest, id: string, signal?: AbortSignal, deadline?: number): Promise<Assessment> | undefined;
  running(): RunningSweep[];
  /** Has the complete sweep of this id go on to its verdict. Says whether there is one. */
  stop(id: string): boolean;
}

/** All sweeps draw on one budget, so that a crowd of worried people cannot deepen an outage. */
export function createSweeps(world: World, monitor?: Pick<Monitor, 'recurring' | 'tracked'>): Sweeps {
  const budget = createBudget(SWEEP_BURST_SECONDS);
  const running = new Set<RunningSweep>();
  const stopped = new WeakSet<RunningSweep>();
  const complete = (): RunningSweep | undefined => [...running].find(({ stage }) => stage);

  async function withOffer(swept: Swept, request: SweepRequest): Promise<Swept> {
    const notChecked = [...swept.diagnosis.notChecked, ...(await inTurns(world, offerOfMore(swept, request)))];
    return { ...swept, diagnosis: { ...swept.diagnosis, notChecked } };
  }

  async function run(
    request: SweepRequest,
    entry: RunningSweep,
    signal?: AbortSignal,
    deadline?: number,
  ): Promise<Assessment> {
    const onProgress = (progress: Partial<CompleteProgress>): void => {
      // This comes before each tick's probes, so none more is sent.
      signal?.throwIfAborted();
      Object.assign(entry, progress);
    };
    const controls = { onProgress, isStopped: () => stopped.has(entry), hasCompany: () => running.size > 1 };
    // A complete sweep looks at the Services last, since they may be mended meanwhile.
    const examined = request.complete ? undefined : examineAsked(world, request);
    const own = request.complete
      ? await sweepCompletely(world, request, budget, controls)
      : await withOffer(await sweep(world, request, budget, onProgress, deadline), request);
    const swept = withOpenFindings(
      monitor ? withRecurring(own, monitor.recurring()) : own,
      monitor?.tracked() ?? [],
      world.steady?.().series,
    );
    const snapshot = { ...swept.snapshot, suspectServices: await (examined ?? examineAsked(world, request)) };
    return withServiceFindings({ ...swept, snapshot }, request);
  }

  return {
    running: () => [...running],
    start(request, id, signal, deadline) {
      if (running.size >= MAX_CONCURRENT_SWEEPS || (request.complete && complete())) return undefined;
      const startedAt = new Date(world.situation().now).toISOString();
      const entry: RunningSweep = { id, startedAt, planned: 0, done: 0, undecided: 0 };
      if (request.complete) entry.stage = 'probing';
      running.add(entry);
      return run(request, entry, signal, deadline).finally(() => running.delete(entry));
    },
    stop(id) {
      const entry = complete();
      if (entry?.id === id) stopped.add(entry);
      return entry?.id === id;
    },
  };
}
