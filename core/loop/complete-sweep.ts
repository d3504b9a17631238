// A complete sweep takes as long as the budgets need: first a survey of every name, and then a sweep for the verdict.
import { distinct } from '../basics/collections.ts';
import { type Steps, visit } from '../basics/steps.ts';
import { count, duration } from '../basics/words.ts';
import type { NotChecked } from '../cluster/statement.ts';
import { canRun } from '../evidence/runnable.ts';
import { lastSampledAt } from '../evidence/series.ts';
import { diagnoseInSteps } from '../findings/engine.ts';
import { SHELVES } from '../kinds/table.ts';
import { asksAnything, type SweepRequest } from '../plan/focus.ts';
import type { Budget } from './budget.ts';
import { carryOver, subjectOf } from './carry-over.ts';
import type { Assessment } from './monitor.ts';
import { BEYOND_ONE_SWEEP, NOT_TRIED_AGAIN, REST_OF_COMPLETE_SWEEP } from './out-of-time.ts';
import { survey } from './survey.ts';
import { createSweepStore, type Progress, type Swept, sweep, usualDeadline } from './sweep.ts';
import { shareOf, sweepRates } from './sweep-rates.ts';
import { createWaitingLines } from './waiting-lines.ts';
import { inTurns, type World } from './world.ts';

// Of the sweeps' budget. Some is always left, so that another sweep finds its whole burst saved up.
const SURVEY_SHARES = { alone: 0.8, inCompany: 0.2 };
const VERDICT_SHARE_IN_COMPANY = 0.5;
const FAILING_NAMED = 5;

export interface CompleteProgress extends Progress {
  stage: 'probing' | 'confirming';
  secondsLeft: number;
  /** The first few names and nodes whose probes have failed so far. */
  failing: string[];
}

export interface Controls {
  /** It may throw, to end the sweep with no verdict. */
  onProgress(progress: Partial<CompleteProgress>): void;
  /** Once so, it goes on to its verdict. */
  isStopped(): boolean;
  /** Whether another sweep is running. */
  hasCompany(): boolean;
}

export async function sweepCompletely(
  world: World,
  request: SweepRequest,
  whole: Budget,
  { onProgress, isStopped, hasCompany }: Controls,
): Promise<Swept> {
  const began = world.situation();
  const { timeoutMs } = began.settings;
  const verdictSeconds = (usualDeadline(began) * timeoutMs) / 1000;
  const share = (part: number): Budget => shareOf(whole, part, timeoutMs);
  function either(alone: Budget, inCompany: Budget): Budget {
    return (probe, now, rates) => (hasCompany() ? inCompany : alone)(probe, now, rates);
  }

  const surveyBudget = either(share(SURVEY_SHARES.alone), share(SURVEY_SHARES.inCompany));
  const surveyed = await survey(world, request, surveyBudget, ({ probes, failing, done, seconds }) => {
    const first = [...failing].slice(0, 2 * FAILING_NAMED).map(({ probe }) => subjectOf(probe));
    onProgress({
      planned: probes.size,
      done,
      undecided: failing.size,
      failing: distinct(first).slice(0, FAILING_NAMED),
      secondsLeft: Math.ceil(seconds / SURVEY_SHARES.alone + verdictSeconds),
    });
    return !isStopped();
  });

  const store = createSweepStore(world);
  const ended = world.situation();
  const wasCutShort = isStopped();
  const isFocused = asksAnything(request);
  const manner = { isThorough: !wasCutShort && !isFocused, isFocused, isPatient: () => !isStopped() };
  const earlier = await inTurns(world, carryOver(surveyed, store, ended, manner));
  const confirming = ({ undecided }: Progress): void => {
    const secondsLeft = Math.max(1, Math.ceil(verdictSeconds - (world.situation().now - ended.now) / 1000));
    onProgress({ stage: 'confirming', undecided, secondsLeft });
  };
  const budget = either(whole, share(VERDICT_SHARE_IN_COMPANY));
  // The evidence is fetched later, and must then still be what the verdict rests on.
  let isJudged = false;
  const run: World['run'] = (probe) => world.run(probe).then((outcome) => (isJudged ? undefined : outcome));
  const judged = await sweep({ ...world, run }, request, budget, confirming, undefined, { store, earlier });
  isJudged = true;
  const swept = earlier.withoutUnproven(judged);
  const missed = await inTurns(world, earlier.fillIn(swept));
  const notChecked = await inTurns(world, store.holdStill(notesOnEveryHost(swept)));

  const rest = shortfall(swept, missed, isStopped(), began.now);
  return {
    ...swept,
    snapshot: { ...swept.snapshot, sweptSince: began.now },
    diagnosis: { ...swept.diagnosis, notChecked: rest ? [rest, ...notChecked] : notChecked },
  };
}

/** A host that passes may still have a part that its probe could not show. The verdict saw only the hosts that it ran. */
function* notesOnEveryHost({ snapshot, topology, diagnosis }: Swept): Steps<NotChecked[]> {
  const { notChecked } = yield* diagnoseInSteps(snapshot, topology, []);
  const notes = notChecked.filter(({ check }) => check === 'ingress hosts');
  const isRenewed = (old: NotChecked): boolean =>
    notes.some(({ check, reason }) => check === old.check && reason === old.reason);
  return [...diagnosis.notChecked.filter((each) => !isRenewed(each)), ...notes];
}

/** Says why the sweep is not complete, if it is not. `missed` counts the probes that have no result. */
function shortfall(
  { snapshot: { settings, inventory, now }, diagnosis, isFinished }: Swept,
  missed: number,
  wasStopped: boolean,
  beganAt: number,
): NotChecked | undefined {
  const isUnsure = !isFinished || diagnosis.notChecked.some(({ check }) => check === NOT_TRIED_AGAIN);
  if (missed === 0 && !isUnsure && !settings.paused && inventory.loaded) return undefined;
  const how = settings.paused ? 'was ended by a pause' : wasStopped ? 'was stopped' : 'ended';
  const probes = count(missed, 'probe');
  const lacking = wasStopped ? `with ${probes} still to run` : `with no result for ${probes}`;
  const left = missed > 0 ? lacking : 'before it had finished';
  const reason = `The complete sweep ${how} after ${duration(now - beganAt)}, ${left}.`;
  return { check: REST_OF_COMPLETE_SWEEP, reason, nodes: [], names: [] };
}

/** Tells of the complete sweep, if this ordinary one left out what that would reach. */
export function* offerOfMore({ snapshot, topology }: Assessment, request: SweepRequest): Steps<NotChecked[]> {
  const situation = { topology, settings: snapshot.settings };
  const lines = createWaitingLines<undefined>(sweepRates(situation));
  let missed = 0;
  for (const { shelf } of SHELVES) {
    // What was asked about is planned for every round.
    const all = snapshot.index
      .planned(shelf)
      .filter(({ everyMs }) => !asksAnything(request) || everyMs === snapshot.settings.roundMs);
    // Where none has a result, it is not time that they lack.
    if (all.every((series) => lastSampledAt(series) === undefined)) continue;
    const lacking = all.filter((series) => lastSampledAt(series) === undefined && canRun(series.probe, topology));
    missed += lacking.length;
    if (lacking.length > 0) yield* visit(all, ({ probe }) => lines.add(undefined, probe));
    yield;
  }
  const surveyMs = (lines.seconds() / SURVEY_SHARES.alone) * 1000;
  if (surveyMs < snapshot.settings.timeoutMs) return [];
  const time = duration(surveyMs + usualDeadline(situation) * snapshot.settings.timeoutMs);
  const reason = `Its budget did not reach ${count(missed, 'probe')}. "whydns sweep --complete" runs them all, in about ${time}.`;
  return [{ check: BEYOND_ONE_SWEEP, reason, nodes: [], names: [] }];
}
