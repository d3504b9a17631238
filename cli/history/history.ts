import type { V1ConfigMap } from '@kubernetes/client-node';
import { readSince } from '../../core/history/since.ts';
import type { Report } from '../../core/report/report.ts';
import { decodeState, STATE_KEY } from '../../core/report/stored-state.ts';
import { historySince } from '../../core/report/timeline.ts';
import { readBundleFile } from '../bundle/file.ts';
import { decodeBundle } from '../bundle/format.ts';
import { connectToAggregator, UnreachableError } from '../connect/connection.ts';
import { connectToKube, type Kube } from '../kube/api.ts';
import type { ClusterOptions } from '../kube/options.ts';
import { storedReportPath } from '../report/stored-report.ts';
import { CliError, EXIT, type ExitCode } from '../terminal/exit.ts';
import { asHistory, type WholeHistory } from '../terminal/history-shape.ts';
import { type OutputOptions, printJson } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { warn, withProgress } from '../terminal/terminal.ts';
import { historyLines } from './text.ts';

type Source = { history: WholeHistory; report: Report; stale?: true };

async function fromBundle(file: string): Promise<Source> {
  const name = file === '-' ? 'The input' : file;
  const { history, report } = decodeBundle(await readBundleFile(file), name);
  if (!history) throw new CliError(`${name} holds no history. It was saved by an earlier whydns.`);
  return { history: { ...history, replayable: [] }, report };
}

async function fromStored(kube: Kube, failure: UnreachableError): Promise<Source> {
  const stored = await kube.json<V1ConfigMap>({ path: storedReportPath(kube) }).catch(() => undefined);
  const { [STATE_KEY]: text, 'report.json': reportText } = stored?.data ?? {};
  const state = decodeState(text);
  if (!text || !reportText || typeof state === 'string') throw failure;
  const report = asReport(JSON.parse(reportText), 'The stored report');
  for (const line of [failure.message, ...failure.details]) warn(line);
  warn(`STALE: this is the stored history, which ends at ${report.generatedAt}.`);
  const { recent: findings, blips, changes } = state;
  return { history: asHistory({ findings, blips, changes }, 'The stored history'), report, stale: true };
}

async function fromCluster(options: ClusterOptions): Promise<Source> {
  const kube = await connectToKube(options);
  return withProgress('Reading the history', async () => {
    const aggregator = await connectToAggregator(kube);
    const answer = await aggregator.json<Partial<WholeHistory>>({ path: '/api/v1/history' });
    const history = asHistory(answer);
    if (!answer.blips) warn('This aggregator keeps no blips or changes. Upgrade it to see them.');
    return { history, report: asReport(aggregator.report) };
  }).catch((error) => {
    if (error instanceof UnreachableError) return fromStored(kube, error);
    throw error;
  });
}

export async function showHistory(
  file: string | undefined,
  options: ClusterOptions & OutputOptions & { since?: string },
): Promise<ExitCode> {
  const { history, report, stale } = await (file === undefined ? fromCluster(options) : fromBundle(file));
  const ended = new Set(history.findings.map(({ id, since }) => `${id}@${since}`));
  const open = report.findings.filter(
    ({ id, since, severity, muted }) => (severity !== 'info' || muted) && !ended.has(`${id}@${since}`),
  );
  // The aggregator's clock dated the entries, so it also says how long ago they were.
  const sinceMs = options.since && readSince(options.since, stale ? Date.now() : Date.parse(report.generatedAt));
  const shown = historySince({ ...history, findings: [...open, ...history.findings] }, sinceMs || 0);
  if (options.output === 'json') printJson({ ...shown, stale });
  else process.stdout.write(`${historyLines(shown, sinceMs || undefined).join('\n')}\n`);
  return stale ? EXIT.unknown : EXIT.healthy;
}
