import { connectToAggregator } from '../connect/connection.ts';
import { connectToKube } from '../kube/api.ts';
import type { ClusterOptions } from '../kube/options.ts';
import type { ExitCode } from '../terminal/exit.ts';
import { type OutputOptions, printReport } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { withProgress } from '../terminal/terminal.ts';
import { fallBackToStored } from './stored-report.ts';

export async function status(options: ClusterOptions & OutputOptions): Promise<ExitCode> {
  const kube = await connectToKube(options);
  try {
    const aggregator = await withProgress('Reaching the aggregator', () => connectToAggregator(kube));
    return printReport(asReport(aggregator.report), options);
  } catch (error) {
    return fallBackToStored(kube, error, options);
  }
}
