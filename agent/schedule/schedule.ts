import type { PlanUpdate, Probe, Task } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { jitter } from '../basics/jitter.ts';
import { createPool } from '../basics/pool.ts';
import { startDeadline } from '../probes/deadline.ts';
import type { Run } from '../probes/outcome.ts';
import { localError } from '../probes/outcome.ts';
import { startBeat } from './beat.ts';
import { type Chain, createChain } from './chain.ts';
import { createRotation } from './rotation.ts';

/** Of the plan, and of tasks that wait. A probe past it is reported once, as a local error. */
export const MAX_PROBES = 20_000;
/** For the plan and for tasks apart, so that neither holds up the other. Well under 1,024 descriptors. */
export const CONCURRENCY = 128;
/** Bounds on periods, so that a mistaken plan neither spins nor overflows a timer. */
const MIN_PERIOD_MS = 20;
const MAX_PERIOD_MS = 24 * 60 * 60 * 1000;
/** Until a plan names one. */
const DEFAULT_ROUND_MS = 5000;
/** Unless the plan says otherwise, new probes run within this long, or a fifth of a round if that is less. */
export const FIRST_RUN_WITHIN_MS = 1000;
/** Longer than most replies from inside a cluster take. */
const PATIENCE_MS = 5;
/** Two silent probes in a row may mean a hiccup, which would take the whole batch. The rest wait for it to pass. */
const HICCUP_MS = 100;
/** A batch counts as done after this share of a round, even if some of its probes still wait. */
const BATCH_SHARE = 1 / 20;

export interface ScheduleOptions {
  run(probe: Probe, signal: AbortSignal): Promise<Run>;
  onRun(probe: Probe, run: Run, origin: 'plan' | 'task'): void;
  /** The probe has left the plan or been replaced, and none of its runs will follow. */
  onRemoved(probeId: number): void;
  /** A batch is done. There is one in each round, even with nothing to run. `lateMs` is how late it began. */
  onBatch(lateMs: number): void;
}

export interface Schedule {
  update(update: PlanUpdate): void;
  runTask(task: Task): void;
  /** Also cancels the runs under way. */
  stop(): void;
}

interface Entry {
  probe: Probe;
  /** By the schedule's clock. A rotating probe has none. */
  dueMs: number;
  /** It waits in a chain, or is running. */
  isBusy: boolean;
}

function boundPeriod(periodMs: number): number {
  return Math.min(Math.max(periodMs, MIN_PERIOD_MS), MAX_PERIOD_MS);
}

function overLimit(): Run {
  return { ...localError(`over the limit of ${MAX_PROBES} probes`), startedAtMs: performance.now(), rttUs: 0 };
}

/**
 * Decides when each probe runs. Waking up costs more than a probe does, so all that are due in a round run as one
 * batch. A probe never overlaps itself, so an outage adds no load.
 */
export function createSchedule({ run, onRun, onRemoved, onBatch }: ScheduleOptions): Schedule {
  const plan = new Map<number, Entry>();
  const newcomers = new Set<Entry>();
  const planPool = createPool(CONCURRENCY, MAX_PROBES);
  const taskPool = createPool(CONCURRENCY, MAX_PROBES);
  const rotation = createRotation<Entry>();
  const regulars = createChain({ patienceMs: () => PATIENCE_MS, pauseMs: HICCUP_MS });
  // These may be ingress hosts, each of which takes many requests and much memory.
  const rotators = createChain({ patienceMs: () => Math.min(rotation.gapMs(), beatMs) });
  const stopping = new AbortController();
  const { signal } = stopping;
  let roundMs = DEFAULT_ROUND_MS;
  let beatMs = roundMs;
  /** Moves by one period on each beat, so that a probe of three rounds runs on exactly every third. */
  let clockMs = 0;
  let newcomersTimer: NodeJS.Timeout | undefined;
  const beat = startBeat(beatMs, onBeat);

  const isPlanned = (entry: Entry): boolean => plan.get(entry.probe.id) === entry;

  function runPlanned(entry: Entry): Promise<void> {
    const { probe } = entry;
    const restUntilMs = clockMs + boundPeriod(probe.everyMs);
    return new Promise((resolve) => {
      function finish(result?: Run): void {
        entry.isBusy = false;
        if (result && isPlanned(entry)) {
          onRun(probe, result, 'plan');
          if (probe.rotating) rotation.rest(entry, restUntilMs);
        }
        resolve();
      }
      const queued = planPool.submit(async () => finish(isPlanned(entry) ? await run(probe, signal) : undefined));
      if (!queued) finish(overLimit());
    });
  }

  function runAll(entries: Entry[], chain: Chain): Promise<void> {
    for (const entry of entries) entry.isBusy = true;
    return chain.run(entries.map((entry) => () => runPlanned(entry)));
  }

  async function runBatch(due: Entry[], lateMs: number): Promise<void> {
    const turns = rotation.take(clockMs, beatMs);
    const { expiry, clear } = startDeadline(beatMs * BATCH_SHARE, signal);
    await Promise.race([runAll(due, regulars), expiry]);
    if (!signal.aborted) await Promise.race([runAll(turns, rotators), expiry]);
    clear();
    if (!signal.aborted) onBatch(lateMs);
  }

  function onBeat(periodMs: number, lateMs: number): void {
    clockMs += periodMs;
    const due = takeNewcomers();
    for (const entry of plan.values()) {
      if (entry.dueMs > clockMs || entry.isBusy) continue;
      // A run that had to wait for the last one is not made up for.
      entry.dueMs = Math.max(entry.dueMs, clockMs - periodMs + 1) + boundPeriod(entry.probe.everyMs);
      due.push(entry);
    }
    void runBatch(due, lateMs);
  }

  function takeNewcomers(): Entry[] {
    clearTimeout(newcomersTimer);
    newcomersTimer = undefined;
    const taken = [...newcomers];
    newcomers.clear();
    // Probes of several rounds fall on different beats, so that between them they miss fewer short faults.
    for (const entry of taken) entry.dueMs = clockMs + 1 + jitter(boundPeriod(entry.probe.everyMs) - 1, 0, 1);
    return taken;
  }

  function remove(probeId: number): void {
    const entry = plan.get(probeId);
    if (!entry) return;
    plan.delete(probeId);
    newcomers.delete(entry);
    rotation.remove(entry);
    onRemoved(probeId);
  }

  /** Gives the entry if it should run soon. */
  function add(probe: Probe): Entry | undefined {
    remove(probe.id);
    if (plan.size >= MAX_PROBES) return void onRun(probe, overLimit(), 'plan');
    const entry: Entry = { probe, dueMs: Number.POSITIVE_INFINITY, isBusy: false };
    plan.set(probe.id, entry);
    if (probe.firstRunWithinMs === 0) return entry;
    const firstMs = clockMs + jitter(Math.min(probe.firstRunWithinMs, MAX_PERIOD_MS), 0, 1);
    if (probe.rotating) rotation.rest(entry, firstMs);
    else entry.dueMs = firstMs;
    return undefined;
  }

  /** A plan's periods are whole rounds. A shorter one is still kept, by beating faster. */
  function setBeat(): void {
    beatMs = roundMs;
    for (const { probe } of plan.values()) if (!probe.rotating) beatMs = Math.min(beatMs, boundPeriod(probe.everyMs));
    beat.setPeriod(beatMs);
  }

  return {
    update(update) {
      // A plan sent in parts need not repeat these in each.
      if (update.rotationGapMs > 0) rotation.setGap(Math.min(update.rotationGapMs, MAX_PERIOD_MS));
      if (update.roundMs > 0) roundMs = boundPeriod(update.roundMs);
      // An agent that has just connected may have left a broken route, and its first results are awaited.
      const isFirstPlan = plan.size === 0;
      for (const probeId of update.remove) remove(probeId);
      const soon = update.add.flatMap((probe) => add(probe) ?? []).filter(isPlanned);
      rotation.addFirst(soon.filter(({ probe }) => probe.rotating));
      for (const entry of soon) if (!entry.probe.rotating) newcomers.add(entry);
      setBeat();
      if (soon.length === 0) return;
      const waitMs = isFirstPlan ? 0 : jitter(Math.min(FIRST_RUN_WITHIN_MS, beatMs / 5), 0, 1);
      newcomersTimer ??= setTimeout(() => runBatch(takeNewcomers(), 0), waitMs);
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
      clearTimeout(newcomersTimer);
      for (const part of [beat, regulars, rotators]) part.stop();
      stopping.abort();
    },
  };
}
