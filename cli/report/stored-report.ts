// The last resort: the copy that the aggregator keeps in a ConfigMap.
import type { V1ConfigMap } from '@kubernetes/client-node';
import { duration } from '../../core/basics/words.ts';
import type { Answer } from '../../core/report/answer.ts';
import type { Report } from '../../core/report/report.ts';
import { STORED_REPORT_FORMAT_VERSION } from '../../core/report/stored-report.ts';
import { UnreachableError } from '../connect/connection.ts';
import type { Kube } from '../kube/api.ts';
import { reasonOf } from '../kube/exchange.ts';
import { CliError, type ExitCode } from '../terminal/exit.ts';
import { answerLines } from '../terminal/headline.ts';
import { type OutputOptions, printReport } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { painter, warn } from '../terminal/terminal.ts';

const CONFIG_MAP = 'whydns-report';

export const storedReportPath = ({ namespace }: Kube): string =>
  `/api/v1/namespaces/${namespace}/configmaps/${CONFIG_MAP}`;

async function readStored(kube: Kube): Promise<Report> {
  const { data } = await kube.json<V1ConfigMap>({ path: storedReportPath(kube) });
  if (!data?.['report.json']) throw new Error('it holds no report yet');
  if (Number(data['format-version']) > STORED_REPORT_FORMAT_VERSION) {
    throw new Error('it is from a later whydns; read its key report.txt with kubectl');
  }
  return asReport(JSON.parse(data['report.json']), 'its report');
}

/** Answers an UnreachableError with the stored report, and passes any other error on. */
export async function fallBackToStored(
  kube: Kube,
  failure: unknown,
  options: OutputOptions,
  asked: Answer[] = [],
): Promise<ExitCode> {
  if (!(failure instanceof UnreachableError)) throw failure;
  const report = await readStored(kube).catch((error) => {
    throw new CliError(
      failure.message,
      ...failure.details,
      `From the ConfigMap ${CONFIG_MAP}: ${reasonOf(error)}`,
      `Look at "kubectl -n ${kube.namespace} get pods". If whydns is installed elsewhere, pass --whydns-namespace.`,
    );
  });
  for (const line of [failure.message, ...failure.details]) warn(line);
  const ageMs = Math.max(0, Date.now() - Date.parse(report.generatedAt));
  const stale = { ...report, stale: true, ageSeconds: Math.round(ageMs / 1000), unreachable: failure.details };
  const { reporting, expected } = report.agents;
  const paint = painter();
  const title = `STALE: could not tell how things are now. This is the last stored report, ${duration(ageMs)} old.`;
  const lines = [
    paint(title, 'bold', 'yellow'),
    ...answerLines(asked, paint),
    `The cluster was ${report.status} then, with ${reporting} of ${expected} agents reporting.`,
  ];
  return printReport({ ...stale, ...(asked.length > 0 && { asked }) }, options, { verdict: 'unknown', lines });
}
