// When a simulated agent runs and reports, after agent/schedule/ and agent/uplink/outbox.ts. It has no timers.
import type { MessageInitShape } from '@bufbuild/protobuf';
import { jitter } from '../../../agent/basics/jitter.ts';
import { FIRST_RUN_WITHIN_MS } from '../../../agent/schedule/schedule.ts';
import type * as pb from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { type Conditions, isLost, mayBeLost, type Place, resultOf } from './results.ts';

type Report = MessageInitShape<typeof pb.ReportSchema>;

export interface Schedule {
  update(update: pb.PlanUpdate, now: number): void;
  runTask(task: pb.Task, now: number): void;
  /** Runs what is due, and gives a report if one is to be sent. */
  step(now: number): { wakeAt: number; report?: Report };
}

interface Entry {
  probe: pb.Probe;
  dueAt: number;
  /** Its last result was an answer, which the next need not repeat. */
  answered: boolean;
  /** It is planned, and has had no result yet. */
  isNew?: boolean;
}

interface Run {
  entry: Entry;
  startedAt: number;
  endsAt: number;
  lost: number;
}

export function createSchedule(place: Place, conditions: Conditions, startedAt: number): Schedule {
  const plan = new Map<number, Entry>();
  let runs: Run[] = [];
  let pace = { roundMs: 5000, rotationGapMs: 0 };
  let reportAt = startedAt + pace.roundMs;
  let turnAt = 0;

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

  function take(now: number): Report {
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
      run.entry.isNew = false;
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
        plan.set(probe.id, { probe, dueAt: now + jitter(withinMs, 0, 1), answered: false, isNew: true });
      }
    },
    runTask({ probes }, now) {
      for (const probe of probes) start({ probe, dueAt: now, answered: false }, now);
    },
    step(now) {
      let next: Entry | undefined;
      const isRoundOver = now >= reportAt;
      if (isRoundOver) reportAt = now + jitter(pace.roundMs, 0.9, 1);
      let wakeAt = reportAt;
      const run = (entry: Entry, at: number): void => {
        entry.dueAt = Math.max(start(entry, at).endsAt, at + jitter(entry.probe.everyMs, 0.95, 1.1));
      };
      // A run that can bring no news is made up for at the next report, which spares most wakings.
      const mayBeNews = ({ answered, isNew, probe }: Entry): boolean =>
        mayBeLost(place, probe, conditions) || (!answered && !isNew);
      for (const entry of plan.values()) {
        if (entry.probe.rotating) {
          if (!next || entry.dueAt < next.dueAt) next = entry;
          continue;
        }
        if (entry.dueAt <= now) run(entry, entry.dueAt);
        if (mayBeNews(entry)) wakeAt = Math.min(wakeAt, entry.dueAt);
        else if (entry.isNew) wakeAt = Math.min(wakeAt, entry.dueAt + FIRST_RUN_WITHIN_MS);
      }
      if (next && Math.max(next.dueAt, turnAt) <= now) {
        run(next, now);
        turnAt = now + pace.rotationGapMs;
      }
      if (next) wakeAt = Math.min(wakeAt, turnAt > now ? turnAt : next.dueAt);
      for (const { endsAt } of runs) if (endsAt > now) wakeAt = Math.min(wakeAt, endsAt);
      let sendAt = isRoundOver ? now : reportAt;
      for (const { entry, lost, endsAt } of runs.filter(isNews))
        sendAt = Math.min(sendAt, endsAt + (entry.isNew && lost === 0 ? FIRST_RUN_WITHIN_MS : 0));
      return sendAt <= now ? { wakeAt, report: take(now) } : { wakeAt: Math.min(wakeAt, sendAt) };
    },
  };
}
