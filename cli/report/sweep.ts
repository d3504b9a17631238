import { list } from '../../core/basics/words.ts';
import type { SweepRequest } from '../../core/plan/focus.ts';
import type { Report } from '../../core/report/report.ts';
import { connectToKube } from '../kube/api.ts';
import type { ClusterOptions } from '../kube/options.ts';
import { EXIT, type ExitCode, exitCodeOf } from '../terminal/exit.ts';
import { type OutputOptions, printReport } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { warn } from '../terminal/terminal.ts';
import { type FocusOptions, runSweep, sweepRequestOf } from './run-sweep.ts';
import { fallBackToStored } from './stored-report.ts';

/** A sweep for names or namespaces probes no other hosts, so all that it says of hosts was asked about. */
export function sweepExitCode(report: Report, { names, namespaces }: SweepRequest): ExitCode {
  const asked = names.length + namespaces.length > 0;
  const code = exitCodeOf(report, () => asked);
  if (!asked || code !== EXIT.healthy) return code;
  const { checked, planned } = report.coverage.hosts;
  const undecided = checked < planned || report.notChecked.some(({ check }) => check === 'failing hosts');
  return undecided ? EXIT.unknown : code;
}

export async function sweep(options: ClusterOptions & OutputOptions & FocusOptions): Promise<ExitCode> {
  const request = sweepRequestOf(options);
  const kube = await connectToKube(options);
  try {
    const { answer, unverified } = await runSweep(kube, request);
    const report = asReport(answer);
    printReport(report, options);
    const doubtful = unverified.filter((name) => report.notChecked.some(({ check }) => check === `namespace ${name}`));
    if (doubtful.length > 0) warn(`Nothing was checked in ${list(doubtful)}, and you may not read whether it exists.`);
    const code = sweepExitCode(report, request);
    return code === EXIT.healthy && doubtful.length > 0 ? EXIT.unknown : code;
  } catch (error) {
    return fallBackToStored(kube, error, options);
  }
}
