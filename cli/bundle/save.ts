import { messageOf } from '../../core/api/api-error.ts';
import { plain } from '../../core/basics/text.ts';
import { count } from '../../core/basics/words.ts';
import { describeLeftOut } from '../../core/evidence/left-out.ts';
import type { SavedEvidence } from '../../core/evidence/snapshot.ts';
import { asksAnything, type SweepRequest } from '../../core/plan/focus.ts';
import { askedHeadline } from '../../core/report/answer.ts';
import { connectToAggregator } from '../connect/connection.ts';
import { connectToKube, type Kube } from '../kube/api.ts';
import type { ClusterOptions } from '../kube/options.ts';
import { answered } from '../report/answers.ts';
import { type FocusOptions, runSweep, sweepRequestOf } from '../report/run-sweep.ts';
import { CliError } from '../terminal/exit.ts';
import { asHistory } from '../terminal/history-shape.ts';
import { type OutputOptions, printJson } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { warn, withProgress } from '../terminal/terminal.ts';
import { type Download, readDownload } from './download.ts';
import { requireNewFile, writeBundleFile } from './file.ts';
import { fitBundle, TRIM_TO_BYTES } from './fit.ts';
import type { Bundle } from './format.ts';

export interface SaveOptions extends ClusterOptions, OutputOptions, FocusOptions {
  sweep?: boolean;
  finding?: string;
  force?: boolean;
}

/** The series of the bundle are in the download. */
type Gathered = { bundle: Bundle; download: Download<unknown> };

/** An older aggregator ignores the query, and sends hundreds of megabytes as they are. */
const EVIDENCE = { query: `gzip=true&trimTo=${TRIM_TO_BYTES}`, timeoutMs: 600_000, read: readDownload };

function fromContinuous(kube: Kube): Promise<Gathered> {
  return withProgress('Reading the evidence', async () => {
    const aggregator = await connectToAggregator(kube);
    // Together, so that both tell of the same moment.
    const [report, download] = await Promise.all([
      aggregator.json({ path: '/api/v1/report' }),
      aggregator.json<Download<SavedEvidence>>({ ...EVIDENCE, path: `/api/v1/evidence?${EVIDENCE.query}` }),
    ]);
    return { bundle: { report: asReport(report), evidence: download.answer }, download };
  });
}

function fromIncident(kube: Kube, finding: string): Promise<Gathered> {
  return withProgress('Reading the evidence', async () => {
    const aggregator = await connectToAggregator(kube);
    const path = `/api/v1/evidence?finding=${encodeURIComponent(finding)}&${EVIDENCE.query}`;
    const download = await aggregator.json<Download<SavedEvidence & { report?: unknown }>>({ ...EVIDENCE, path });
    const { report, ...evidence } = download.answer;
    if (!report) throw new CliError('This aggregator keeps no evidence of past findings. Upgrade it.');
    return { bundle: { report: asReport(report), evidence }, download };
  });
}

/** Evidence that is in hand is saved even if this fails. */
async function readHistory(kube: Kube): Promise<Bundle['history']> {
  try {
    return asHistory(await (await connectToAggregator(kube)).json({ path: '/api/v1/history' }));
  } catch (error) {
    warn(`The bundle holds no history: ${messageOf(error)}`);
    return undefined;
  }
}

async function fromSweep(kube: Kube, request: SweepRequest, options: SaveOptions): Promise<Gathered> {
  const swept = await runSweep(kube, request, options, EVIDENCE);
  const gathered = (report: unknown, evidence: SavedEvidence, download: Download<unknown>): Gathered => ({
    bundle: { report: answered(asReport(report), request, swept.unverified), evidence, request },
    download,
  });
  if (request.complete) {
    const download = swept.evidence as Download<SavedEvidence>;
    return gathered(swept.answer, download.answer, download);
  }
  const download = swept.answer as Download<{ evidence: SavedEvidence }>;
  const { evidence, ...report } = download.answer;
  return gathered(report, evidence, download);
}

export async function saveBundle(named: string | undefined, options: SaveOptions): Promise<void> {
  const request = sweepRequestOf(options);
  const sweeps = options.sweep || options.complete || asksAnything(request);
  const { finding } = options;
  if (sweeps && finding !== undefined)
    throw new CliError(
      '--finding saves past evidence, so it cannot go with --sweep, --complete, --node, --name or --namespace.',
    );
  if (named !== undefined && !options.force) requireNewFile(named);
  const kube = await connectToKube(options);
  const gathering = sweeps
    ? fromSweep(kube, request, options)
    : finding === undefined
      ? fromContinuous(kube)
      : fromIncident(kube, finding);
  const { bundle, download } = await gathering;
  const { generatedAt, status, findings, asked } = bundle.report;
  const file = named ?? `whydns-${generatedAt.replace(/[-:]|\.\d+/g, '')}.json.gz`;
  const { pieces, leftOut } = fitBundle({ ...bundle, history: await readHistory(kube) }, download);
  await withProgress('Writing the bundle', () => writeBundleFile(file, pieces, options.force ?? false));
  const omission = describeLeftOut(leftOut);
  if (omission && (file === '-' || options.output === 'json')) warn(omission);
  if (file === '-') return;
  if (options.output === 'json') {
    printJson({ ...bundle.report, file, ...(omission && { leftOut }) });
    return;
  }
  const serious = count(findings.filter(({ severity }) => severity !== 'info').length, 'finding');
  const gist = asked ? `. ${plain(askedHeadline(status, asked))}. It holds` : `: cluster ${status},`;
  process.stdout.write(`Saved ${plain(file)}${gist} ${serious} above info.\n`);
  if (omission) process.stdout.write(`${omission}\n`);
  process.stdout.write(`Read it anywhere with: whydns diagnose ${plain(file)}\n`);
}
