// When a simulated agent runs and reports, after agent/schedule/ and agent/uplink/outbox.ts. It has no timers.
import type { MessageInitShape } from '@bufbuild/protobuf';
import { jitter } from '../../../agent/basics/jitter.ts';
import { createGaps } from '../../../agent/schedule/beat.ts';
import { createRotation } from '../../../agent/schedule/rotation.ts';
import { FIRST_RUN_WITHIN_MS } from '../../../agent/schedule/schedule.ts';
import type * as pb from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { type Conditions, isLost, type Place, resultOf } from './results.ts';

type Report = MessageInitShape<typeof pb.ReportSchema>;

export interface Schedule {
  update(update: pb.PlanUpdate, now: number): void;
  runTask(task: pb.Task, now: number): void;
  /** Runs what is due, and gives a report if one is to be sent. A ping goes with a batch's, and with a new failure. */
  step(now: number): { wakeAt: number; report?: Report; pings?: boolean };
}

interface Entry {
  probe: pb.Probe;
  /** By the clock, which moves by one round on each beat. */
  dueMs: number;
  /** Its last result was an answer, which the next need not repeat. */
  answered: boolean;
}

interface Run {
  entry: Entry;
  startedAt: number;
  endsAt: number;
  lost: number;
}

const NEVER = Number.POSITIVE_INFINITY;

export function createSchedule(place: Place, conditions: Conditions, startedAt: number): Schedule {
  const plan = new Map<number, Entry>();
  const rotation = createRotation<Entry>();
  const nextGap = createGaps();
  let newcomers: Entry[] = [];
  let runs: Run[] = [];
  let roundMs = 5000;
  let clockMs = 0;
  let beatAt = startedAt + jitter(roundMs, 0, 1);
  let newcomersAt = NEVER;

  function start(entry: Entry, now: number): void {
    const { probe } = entry;
    let lost = 0;
    for (let count = probe.runs || 1; count > 0; count--) lost += +isLost(place, probe, conditions);
    const waitMs = probe.kind.case === 'host' ? probe.kind.value.stepTimeoutMs : probe.timeoutMs;
    runs.push({ entry, startedAt: now, endsAt: now + probe.runs * probe.runGapMs + (lost ? waitMs : 0), lost });
  }

  function runBatch(now: number): void {
    if (now >= beatAt) {
      beatAt = now + roundMs * nextGap();
      clockMs += roundMs;
    }
    for (const entry of plan.values()) {
      if (entry.dueMs > clockMs) continue;
      entry.dueMs = Math.max(entry.dueMs, clockMs - roundMs + 1) + entry.probe.everyMs;
      start(entry, now);
    }
    for (const entry of newcomers) {
      entry.dueMs = clockMs + 1 + jitter(entry.probe.everyMs - 1, 0, 1);
      start(entry, now);
    }
    for (const entry of rotation.take(clockMs, roundMs)) {
      rotation.rest(entry, clockMs + entry.probe.everyMs);
      start(entry, now);
    }
    newcomers = [];
    newcomersAt = NEVER;
  }

  function take(ended: Run[], now: number): Report {
    const results = [];
    const unchanged: Run[] = [];
    const rttUs = (): number => Math.round(jitter(1000, 0.2, 1.5));
    const ageOf = (run: Run): number => Math.round(now - run.startedAt);
    for (const run of ended) {
      const { probe, answered } = run.entry;
      // A host's result is always sent in full.
      if (answered && run.lost === 0 && probe.kind.case !== 'host') {
        unchanged.push(run);
        continue;
      }
      const burst = probe.runs > 0 ? { runs: probe.runs, lost: run.lost } : {};
      const result = resultOf(probe, run.lost === (probe.runs || 1));
      results.push(Object.assign(result, burst, { probeId: probe.id, ageMs: ageOf(run), rttUs: rttUs() }));
      run.entry.answered = run.lost === 0;
    }
    return {
      results,
      unchangedIds: unchanged.map(({ entry }) => entry.probe.id),
      unchangedAgeMs: unchanged.map(ageOf),
      unchangedRttUs: unchanged.map(rttUs),
    };
  }

  return {
    update(update, now) {
      roundMs = update.roundMs;
      rotation.setGap(update.rotationGapMs);
      const waitMs = plan.size === 0 ? 0 : jitter(FIRST_RUN_WITHIN_MS, 0, 1);
      for (const id of update.remove) {
        const entry = plan.get(id);
        if (entry) rotation.remove(entry);
        plan.delete(id);
      }
      const soon: Entry[] = [];
      for (const probe of update.add) {
        const entry = { probe, dueMs: NEVER, answered: false };
        plan.set(probe.id, entry);
        const firstMs = clockMs + jitter(probe.firstRunWithinMs, 0, 1);
        if (probe.firstRunWithinMs === 0) soon.push(entry);
        else if (probe.rotating) rotation.rest(entry, firstMs);
        else entry.dueMs = firstMs;
      }
      rotation.addFirst(soon.filter(({ probe }) => probe.rotating));
      newcomers = [...newcomers, ...soon].filter(({ probe }) => !probe.rotating && plan.has(probe.id));
      if (soon.length > 0) newcomersAt = Math.min(newcomersAt, now + waitMs);
    },
    runTask({ probes }, now) {
      for (const probe of probes) start({ probe, dueMs: NEVER, answered: false }, now);
    },
    step(now) {
      const isBatch = now >= Math.min(beatAt, newcomersAt);
      if (isBatch) runBatch(now);
      const ended = runs.filter(({ endsAt }) => endsAt <= now);
      runs = runs.filter(({ endsAt }) => endsAt > now);
      const wakeAt = Math.min(beatAt, newcomersAt, ...runs.map(({ endsAt }) => endsAt));
      if (!isBatch && ended.length === 0) return { wakeAt };
      const pings = isBatch || ended.some(({ entry, lost }) => entry.answered && lost > 0);
      return { wakeAt, pings, report: take(ended, now) };
    },
  };
}
