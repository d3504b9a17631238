// When a simulated agent runs and reports, after agent/schedule/ and agent/uplink/outbox.ts. It has no timers.
import type { MessageInitShape } from '@bufbuild/protobuf';
import { jitter } from '../../../agent/jitter.ts';
import type * as pb from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { type Conditions, isLost, type Place, resultOf } from './results.ts';

export interface Schedule {
  update(update: pb.PlanUpdate, now: number): void;
  runTask(task: pb.Task, now: number): void;
  /** Runs what is due, and gives a report if one is to be sent. */
  step(now: number): MessageInitShape<typeof pb.ReportSchema> | undefined;
}

interface Entry {
  probe: pb.Probe;
  dueAt: number;
  /** Its last result was an answer, which the next need not repeat. */
  answered: boolean;
}

interface Run {
  entry: Entry;
  startedAt: number;
  endsAt: number;
  lost: number;
}

const FIRST_RUN_WITHIN_MS = 1000;

export function createSchedule(place: Place, conditions: Conditions, startedAt: number): Schedule {
  const plan = new Map<number, Entry>();
  let runs: Run[] = [];
  let pace = { roundMs: 5000, rotationGapMs: 0 };
  let reportAt = startedAt + pace.roundMs;
  let turnAt = 0;
  let wakeAt = 0;

  function start(entry: Entry, now: number): Run {
    const { probe } = entry;
    let lost = 0;
    for (let count = probe.runs || 1; count > 0; count--) lost += +isLost(place, probe, conditions);
    const waitMs = probe.kind.case === 'host' ? probe.kind.value.stepTimeoutMs : probe.timeoutMs;
    const run = { entry, startedAt: now, endsAt: now + probe.runs * probe.runGapMs + (lost ? waitMs : 0), lost };
    runs.push(run);
    return run;
  }

  const isNews = ({ entry, lost }: Run): boolean => lost > 0 || !entry.answered;

  function take(now: number): ReturnType<Schedule['step']> {
    const results = [];
    const unchanged: Run[] = [];
    const rttUs = (): number => Math.round(jitter(1000, 0.2, 1.5));
    const ageOf = (run: Run): number => Math.round(now - run.startedAt);
    for (const run of runs) {
      if (run.endsAt > now) continue;
      if (!isNews(run)) {
        unchanged.push(run);
        continue;
      }
      const { probe } = run.entry;
      const burst = probe.runs > 0 ? { runs: probe.runs, lost: run.lost } : {};
      const result = resultOf(probe, run.lost === (probe.runs || 1));
      results.push(Object.assign(result, burst, { probeId: probe.id, ageMs: ageOf(run), rttUs: rttUs() }));
      run.entry.answered = run.lost === 0;
    }
    runs = runs.filter(({ endsAt }) => endsAt > now);
    return {
      results,
      unchangedIds: unchanged.map(({ entry }) => entry.probe.id),
      unchangedAgeMs: unchanged.map(ageOf),
      unchangedRttUs: unchanged.map(rttUs),
    };
  }

  return {
    update({ add, remove, roundMs, rotationGapMs }, now) {
      pace = { roundMs, rotationGapMs };
      for (const id of remove) plan.delete(id);
      for (const probe of add) {
        const withinMs = probe.firstRunWithinMs || (probe.rotating ? 0 : FIRST_RUN_WITHIN_MS);
        plan.set(probe.id, { probe, dueAt: now + jitter(withinMs, 0, 1), answered: false });
      }
      wakeAt = 0;
    },
    runTask({ probes }, now) {
      for (const probe of probes) start({ probe, dueAt: now, answered: false }, now);
      wakeAt = 0;
    },
    step(now) {
      if (now < wakeAt) return undefined;
      let next: Entry | undefined;
      wakeAt = reportAt;
      const run = (entry: Entry): void => {
        entry.dueAt = Math.max(start(entry, now).endsAt, now + jitter(entry.probe.everyMs, 0.95, 1.1));
      };
      for (const entry of plan.values()) {
        if (entry.probe.rotating) {
          if (!next || entry.dueAt < next.dueAt) next = entry;
          continue;
        }
        if (entry.dueAt <= now) run(entry);
        wakeAt = Math.min(wakeAt, entry.dueAt);
      }
      if (next && Math.max(next.dueAt, turnAt) <= now) {
        run(next);
        turnAt = now + pace.rotationGapMs;
      }
      if (next) wakeAt = Math.min(wakeAt, turnAt > now ? turnAt : next.dueAt);
      for (const { endsAt } of runs) if (endsAt > now) wakeAt = Math.min(wakeAt, endsAt);
      if (now >= reportAt) reportAt = now + jitter(pace.roundMs, 0.9, 1);
      else if (!runs.some((each) => each.endsAt <= now && isNews(each))) return undefined;
      return take(now);
    },
  };
}
