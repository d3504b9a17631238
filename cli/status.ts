import { connectToAggregator } from './connection.ts';
import { type ExitCode, exitCodeOf } from './exit.ts';
import { connectToKube } from './kube/api.ts';
import type { ClusterOptions } from './kube/options.ts';
import { type OutputOptions, printReport } from './output.ts';
import { asReport } from './report-shape.ts';
import { fallBackToStored } from './stored-report.ts';
import { withProgress } from './terminal.ts';

export async function status(options: ClusterOptions & OutputOptions): Promise<ExitCode> {
  const kube = await connectToKube(options);
  try {
    const aggregator = await withProgress('Reaching the aggregator', () => connectToAggregator(kube));
    const report = asReport(aggregator.report);
    printReport(report, options);
    return exitCodeOf(report);
  } catch (error) {
    return fallBackToStored(kube, error, options);
  }
}
