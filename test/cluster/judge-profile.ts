// A profile is a platform's layout. It must be quiet, and faults on it must be named as on any cluster.
import { readEvidence } from './api.ts';
import { checkSweep } from './check-sweep.ts';
import { withNodeNames } from './placement.ts';
import { record } from './record.ts';
import { describe, differences, relevantFindings } from './report.ts';
import type { Expectation } from './scenario.ts';
import type { Trial } from './trial.ts';
import { notHealthy, watch } from './watch.ts';

const QUIET_SECONDS = 30;
const OPEN_LIMIT_SECONDS = 30;
const CLEAR_LIMIT_SECONDS = 60;

/** A function of the case that creates a fault, which the case's `undrop` ends. */
export interface ProfileFault {
  run: string;
  expect: Expectation[];
}

/** The scenario's own expectation is that of the first fault, which is also the one that is recorded. */
export const judgeProfile =
  (faults: ProfileFault[]) =>
  async ({ scenario, outcome, roles, records, act }: Trial): Promise<void> => {
    const quiet = watch([]);
    await quiet.during(act('stage'));
    await quiet.hold(QUIET_SECONDS, () => []);
    await quiet.until('settling', OPEN_LIMIT_SECONDS, (report) => differences(report, []));
    await quiet.during(checkSweep('healthy sweep', [], { evidence: true }));
    for (const fault of faults) {
      const expected = withNodeNames(fault.expect, roles);
      const watching = watch(expected);
      await watching.during(act(fault.run));
      const verdict = await watching.until(fault.run, OPEN_LIMIT_SECONDS, (report) => differences(report, expected));
      outcome.found.push(...relevantFindings(verdict.report, expected).map(describe));
      outcome.verdictSeconds = Math.max(outcome.verdictSeconds ?? 0, verdict.seconds);
      if (records && fault === faults[0]) await record(scenario.name, expected, await watching.during(readEvidence()));
      const sweep = await watching.during(checkSweep(`sweep of ${fault.run}`, expected, { evidence: true }));
      outcome.sweepSeconds = Math.max(outcome.sweepSeconds ?? 0, sweep.seconds);
      await watching.during(act('undrop'));
      const cleared = await watching.until('clearing', CLEAR_LIMIT_SECONDS, (report) => notHealthy(report, expected));
      outcome.clearSeconds = Math.max(outcome.clearSeconds ?? 0, cleared.seconds);
    }
    await quiet.during(act('heal'));
  };
