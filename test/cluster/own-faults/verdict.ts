import { checkSweep } from '../check-sweep.ts';
import { AGENTS } from '../lab.ts';
import { describe, differences, relevantFindings } from '../report.ts';
import type { Trial } from '../trial.ts';
import { notHealthy, watch } from '../watch.ts';

const OPEN_LIMIT_SECONDS = 45;
const CLEAR_LIMIT_SECONDS = 60;

/** The staged fault must be named with all agents reporting, by a sweep too, and must clear after the action. */
export async function nameAndClear({ outcome, act }: Trial, action: string): Promise<void> {
  const { expected } = outcome;
  const watching = watch(expected);
  const verdict = await watching.until('verdict', OPEN_LIMIT_SECONDS, (report) =>
    differences(report, expected, AGENTS),
  );
  outcome.found = relevantFindings(verdict.report, expected).map(describe);
  outcome.verdictSeconds = verdict.seconds;
  const sweep = checkSweep('sweep', expected, { agents: AGENTS, evidence: true });
  outcome.sweepSeconds = (await watching.during(sweep)).seconds;
  await watching.during(act(action));
  const cleared = await watching.until('clearing', CLEAR_LIMIT_SECONDS, (report) => notHealthy(report, expected));
  outcome.clearSeconds = cleared.seconds;
}
