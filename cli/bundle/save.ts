import { messageOf } from '../../core/api/api-error.ts';
import { plain } from '../../core/basics/text.ts';
import { count } from '../../core/basics/words.ts';
import type { SavedEvidence } from '../../core/evidence/snapshot.ts';
import type { SweepRequest } from '../../core/plan/focus.ts';
import { askedHeadline } from '../../core/report/answer.ts';
import { connectToAggregator, UnreachableError } from '../connect/connection.ts';
import { connectToKube, type Kube } from '../kube/api.ts';
import { ANSWER_TOO_LARGE } from '../kube/exchange.ts';
import type { ClusterOptions } from '../kube/options.ts';
import { answered } from '../report/answers.ts';
import { type FocusOptions, runSweep, sweepRequestOf } from '../report/run-sweep.ts';
import { CliError } from '../terminal/exit.ts';
import { asHistory } from '../terminal/history-shape.ts';
import { type OutputOptions, printJson } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { warn, withProgress } from '../terminal/terminal.ts';
import { tooLargeToSave, writeBundleFile } from './file.ts';
import { type Bundle, encodeBundle } from './format.ts';

export interface SaveOptions extends ClusterOptions, OutputOptions, FocusOptions {
  sweep?: boolean;
  finding?: string;
  force?: boolean;
}

function fromContinuous(kube: Kube): Promise<Bundle> {
  return withProgress('Reading the evidence', async () => {
    const aggregator = await connectToAggregator(kube);
    // Together, so that both tell of the same moment.
    const [report, evidence] = await Promise.all([
      aggregator.json({ path: '/api/v1/report' }),
      aggregator.json<SavedEvidence>({ path: '/api/v1/evidence', timeoutMs: 120_000 }),
    ]);
    return { report: asReport(report), evidence };
  });
}

function fromIncident(kube: Kube, finding: string): Promise<Bundle> {
  return withProgress('Reading the evidence', async () => {
    const aggregator = await connectToAggregator(kube);
    const path = `/api/v1/evidence?finding=${encodeURIComponent(finding)}`;
    const { report, ...evidence } = await aggregator.json<SavedEvidence & { report?: unknown }>({
      path,
      timeoutMs: 120_000,
    });
    if (!report) throw new CliError('This aggregator keeps no evidence of past findings. Upgrade it.');
    return { report: asReport(report), evidence };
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

async function fromSweep(kube: Kube, request: SweepRequest): Promise<Bundle> {
  const { answer, unverified } = await runSweep(kube, request, { evidence: true });
  const { evidence, ...report } = answer as { evidence: SavedEvidence };
  return { report: answered(asReport(report), request, unverified), evidence, request };
}

export async function saveBundle(named: string | undefined, options: SaveOptions): Promise<void> {
  const request = sweepRequestOf(options);
  const sweeps = options.sweep || Object.values(request).flat().length > 0;
  const { finding } = options;
  if (sweeps && finding !== undefined)
    throw new CliError('--finding saves past evidence, so it cannot go with --sweep, --node, --name or --namespace.');
  const kube = await connectToKube(options);
  const gathering = sweeps
    ? fromSweep(kube, request)
    : finding === undefined
      ? fromContinuous(kube)
      : fromIncident(kube, finding);
  const bundle = await gathering.catch((error) => {
    const isTooLarge =
      error instanceof UnreachableError && error.details.some((line) => line.endsWith(ANSWER_TOO_LARGE));
    throw isTooLarge ? tooLargeToSave() : error;
  });
  const { generatedAt, status, findings, asked } = bundle.report;
  const file = named ?? `whydns-${generatedAt.replace(/[-:]|\.\d+/g, '')}.json.gz`;
  await writeBundleFile(file, encodeBundle({ ...bundle, history: await readHistory(kube) }), options.force ?? false);
  if (file === '-') return;
  if (options.output === 'json') {
    printJson({ ...bundle.report, file });
    return;
  }
  const serious = count(findings.filter(({ severity }) => severity !== 'info').length, 'finding');
  const gist = asked ? `. ${plain(askedHeadline(status, asked))}. It holds` : `: cluster ${status},`;
  process.stdout.write(`Saved ${plain(file)}${gist} ${serious} above info.\n`);
  process.stdout.write(`Read it anywhere with: whydns diagnose ${plain(file)}\n`);
}
