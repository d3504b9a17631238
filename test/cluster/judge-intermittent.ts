import { loadEvidence, type SavedEvidence } from '../../core/evidence/snapshot.ts';
import { diagnose } from '../../core/findings/engine.ts';
import { readEvidence } from './api.ts';
import { checkSweep } from './check-sweep.ts';
import { sleep, stopwatch } from './clock.ts';
import { record } from './record.ts';
import { describe, differences, isAboveInfo, type Report, relevantFindings } from './report.ts';
import type { Expectation } from './scenario.ts';
import type { Trial } from './trial.ts';
import { notHealthy, watch } from './watch.ts';

const OPEN_LIMIT_SECONDS = 90;
const CLEAR_LIMIT_SECONDS = 60;
const HOLD_SECONDS = 20;
const SWEEPS = 3;
const RECORD_LIMIT_SECONDS = 45;

export function saying({ findings }: Report, words: string): string[] {
  return JSON.stringify(findings).includes(words) ? [] : [`no finding says "${words}"`];
}

/** A recording is replayed by itself, so it must be taken in the midst of an episode. */
async function evidenceOfAnEpisode(expected: Expectation[]): Promise<unknown> {
  for (const elapsed = stopwatch(); elapsed() < RECORD_LIMIT_SECONDS; await sleep(0.2)) {
    const evidence = await readEvidence();
    const { conclusions } = diagnose(loadEvidence(structuredClone(evidence) as SavedEvidence));
    const found = conclusions.filter(isAboveInfo).map(({ cause, nodes }) => describe({ code: cause.code, nodes }));
    if (String(found) === String(expected.map(describe))) return evidence;
  }
  return undefined;
}

/** The finding must say that the fault is intermittent, and stand between its episodes, in sweeps too. */
export async function judgeIntermittent({ scenario, outcome, records, act }: Trial): Promise<void> {
  const { expected } = outcome;
  const watching = watch(expected);
  const exact = (report: Report) => [...differences(report, expected), ...saying(report, 'is intermittent')];
  await watching.during(act('stage'));
  const verdict = await watching.until('verdict', OPEN_LIMIT_SECONDS, exact);
  outcome.found = relevantFindings(verdict.report, expected).map(describe);
  outcome.verdictSeconds = verdict.seconds;
  await watching.hold(HOLD_SECONDS, exact);
  // A short episode is diagnosed only after it has ended, so there may be no moment to record.
  const evidence = records && (await watching.during(evidenceOfAnEpisode(expected)));
  if (evidence) await record(scenario.name, expected, evidence);
  for (let done = 0; done < SWEEPS; done++) {
    const { seconds } = await watching.during(checkSweep('sweep', expected));
    outcome.sweepSeconds = Math.max(seconds, outcome.sweepSeconds ?? 0);
    await watching.hold(3, exact);
  }
  await watching.during(act('heal'));
  const cleared = await watching.until('clearing', CLEAR_LIMIT_SECONDS, (report) => notHealthy(report, expected));
  outcome.clearSeconds = cleared.seconds;
}
