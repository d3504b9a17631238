import type { PlanUpdate, Probe, Task } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { jitter } from '../basics/jitter.ts';
import { createPool } from '../basics/pool.ts';
import type { Run } from '../probes/outcome.ts';
import { localError } from '../probes/outcome.ts';
import { createAlarms } from './alarms.ts';
import { createRotation } from './rotation.ts';

/** Of the plan, and of tasks that wait. A probe past it is reported once, as a local error. */
export const MAX_PROBES = 20_000;
/** For the plan and for tasks apart, so that neither holds up the other. Well under 1,024 descriptors. */
export const CONCURRENCY = 128;
/** Bounds on periods, so that a mistaken plan neither spins nor overflows a timer. */
const MIN_PERIOD_MS = 20;
const MAX_PERIOD_MS = 24 * 60 * 60 * 1000;
/** Unless the plan says otherwise, new probes are spread over this long, or a fifth of their period if less. */
export const FIRST_RUN_WITHIN_MS = 1000;
/** How much sooner a probe may run to share a wake-up: the most that is within a tenth of its period. */
const SLACKS_MS: readonly number[] = [200, 100, 20];

export interface ScheduleOptions {
  run(probe: Probe, signal: AbortSignal): Promise<Run>;
  onRun(probe: Probe, run: Run, origin: 'plan' | 'task'): void;
  /** The probe has left the plan or been replaced, and none of its runs will follow. */
  onRemoved(probeId: number): void;
}

export interface Schedule {
  update(update: PlanUpdate): void;
  runTask(task: Task): void;
  /** Also cancels the runs under way. */
  stop(): void;
}

export function boundPeriod(periodMs: number): number {
  return Math.min(Math.max(periodMs, MIN_PERIOD_MS), MAX_PERIOD_MS);
}

function firstWaitMs({ firstRunWithinMs, rotating, everyMs }: Probe): number {
  // The rotation spreads its probes by itself.
  const usualMs = rotating ? 0 : Math.min(FIRST_RUN_WITHIN_MS, everyMs / 5);
  return jitter(Math.min(firstRunWithinMs, MAX_PERIOD_MS) || usualMs, 0, 1);
}

function overLimit(): Run {
  return { ...localError(`over the limit of ${MAX_PROBES} probes`), startedAtMs: performance.now(), rttUs: 0 };
}

/** Decides when each probe runs. A probe never overlaps itself, so an outage adds no load. */
export function createSchedule({ run, onRun, onRemoved }: ScheduleOptions): Schedule {
  const plan = new Map<number, Probe>();
  const planPool = createPool(CONCURRENCY, MAX_PROBES);
  const taskPool = createPool(CONCURRENCY, MAX_PROBES);
  const alarms = createAlarms(runPlanned);
  const rotation = createRotation(runPlanned);
  const stopping = new AbortController();
  const { signal } = stopping;

  const isPlanned = (probe: Probe): boolean => plan.get(probe.id) === probe;

  function setAlarm(probe: Probe, dueMs: number): void {
    alarms.set(probe, dueMs, SLACKS_MS.find((slackMs) => slackMs <= probe.everyMs / 10) ?? 1);
  }

  function finish(probe: Probe, result: Run): void {
    if (!isPlanned(probe)) return;
    onRun(probe, result, 'plan');
    const periodMs = boundPeriod(probe.everyMs);
    if (probe.rotating) rotation.requeue(probe, result.startedAtMs + periodMs);
    else setAlarm(probe, result.startedAtMs + jitter(periodMs, 0.95, 1.1));
  }

  function runPlanned(probe: Probe): void {
    const queued = planPool.submit(async () => {
      if (isPlanned(probe)) finish(probe, await run(probe, signal));
    });
    if (!queued) finish(probe, overLimit());
  }

  function remove(probeId: number): void {
    const probe = plan.get(probeId);
    if (!probe) return;
    plan.delete(probeId);
    alarms.cancel(probe);
    rotation.remove(probe);
    onRemoved(probeId);
  }

  return {
    update(update) {
      // A plan sent in parts need not repeat the gap in each.
      if (update.rotationGapMs > 0) rotation.setGap(Math.min(update.rotationGapMs, MAX_PERIOD_MS));
      for (const probeId of update.remove) remove(probeId);
      for (const probe of update.add) {
        remove(probe.id);
        if (plan.size >= MAX_PROBES) {
          onRun(probe, overLimit(), 'plan');
          continue;
        }
        plan.set(probe.id, probe);
        if (!probe.rotating) setAlarm(probe, performance.now() + firstWaitMs(probe));
      }
      rotation.add(
        update.add.filter((probe) => probe.rotating && isPlanned(probe)),
        firstWaitMs,
      );
    },
    runTask({ probes }) {
      for (const probe of probes) {
        const queued = taskPool.submit(async () => {
          if (signal.aborted) return;
          const result = await run(probe, signal);
          if (!signal.aborted) onRun(probe, result, 'task');
        });
        if (!queued) onRun(probe, overLimit(), 'task');
      }
    },
    stop() {
      for (const probeId of plan.keys()) remove(probeId);
      rotation.stop();
      stopping.abort();
    },
  };
}
