import { connectToKube } from '../kube/api.ts';
import type { ClusterOptions } from '../kube/options.ts';
import { refineServiceFindings } from '../services/refine.ts';
import type { ExitCode } from '../terminal/exit.ts';
import { type OutputOptions, printReport } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { answered, unanswered } from './answers.ts';
import { type FocusOptions, runSweep, sweepRequestOf } from './run-sweep.ts';
import { fallBackToStored } from './stored-report.ts';

export async function sweep(options: ClusterOptions & OutputOptions & FocusOptions): Promise<ExitCode> {
  const request = sweepRequestOf(options);
  const kube = await connectToKube(options);
  try {
    const { answer, unverified } = await runSweep(kube, request, options);
    const report = asReport(answer);
    const findings = await refineServiceFindings(kube, report.findings);
    return printReport(answered({ ...report, findings }, request, unverified), options);
  } catch (error) {
    return fallBackToStored(kube, error, options, unanswered(request));
  }
}
