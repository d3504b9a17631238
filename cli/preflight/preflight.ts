import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '../../core/report/report.ts';
import type { Aggregator } from '../connect/connection.ts';
import { connectToKube } from '../kube/api.ts';
import { SWEEP_TIMEOUT_MS, sweepRequestOf } from '../report/run-sweep.ts';
import { CliError, EXIT, type ExitCode } from '../terminal/exit.ts';
import { fail, linesOf } from '../terminal/failure.ts';
import { catchInterruptions } from '../terminal/interruptions.ts';
import { printReport } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { warn, withProgress } from '../terminal/terminal.ts';
import { namespaceOf } from './adapt.ts';
import { install, type Session } from './install.ts';
import { errorXml, reportXml } from './junit.ts';
import { createLedger, type Ledger, leftoverLines } from './ledger.ts';
import { chooseNodes } from './nodes.ts';
import type { PreflightOptions } from './options.ts';
import { start } from './start.ts';
import { completed } from './verdict.ts';

/** kube-proxy writes its rules at most once a second, and the sweep goes through the agents' own Service. */
const SETTLE_MS = 1500;
const MAX_SWEEPS = 3;

/** A sweep can run out of time while the pods that have just started keep the nodes busy. */
async function sweepUntilSure(aggregator: Aggregator, signal: AbortSignal): Promise<Report> {
  const call = { path: '/api/v1/sweeps', body: sweepRequestOf({}), timeoutMs: SWEEP_TIMEOUT_MS, signal };
  for (let sweeps = 1; ; sweeps++) {
    const swept = asReport(await aggregator.json(call));
    if (swept.status !== 'unknown') return swept;
    // Continuous probing has run all the while, and has no deadline.
    const continuous = asReport(await aggregator.json({ path: '/api/v1/report', signal }));
    if (continuous.status === 'degraded') return continuous;
    if (sweeps === MAX_SWEEPS) return swept;
  }
}

function examine(session: Session, id: string, options: PreflightOptions): Promise<Report> {
  const { signal } = session;
  const { agentImage, aggregatorImage, hostAgents, pullSecret = [], timeout: timeoutMs } = options;
  return withProgress('Installing', async (show) => {
    const choice = await chooseNodes(session.kube, options, signal);
    const wanted = {
      id,
      nodes: choice.names,
      tolerations: choice.tolerations,
      agentImage,
      aggregatorImage,
      hostAgents,
    };
    const installed = await install(session, wanted, pullSecret);
    const kube = { ...session.kube, namespace: namespaceOf(installed.run) };
    const deadline = performance.now() + timeoutMs;
    const { aggregator, troubles } = await start({ ...session, kube, timeoutMs, deadline, show }, installed);
    show('Sweeping');
    await sleep(SETTLE_MS, undefined, { signal });
    return completed(await sweepUntilSure(aggregator, signal), choice, troubles);
  });
}

function print(report: Report, { output }: PreflightOptions): ExitCode {
  if (output !== 'junit') return printReport(report, { output });
  process.stdout.write(reportXml(report));
  return EXIT[report.status];
}

function printFailure(error: unknown, { output }: PreflightOptions): ExitCode {
  fail(error, ['--output', output]);
  if (output === 'junit') process.stdout.write(errorXml(linesOf(error)));
  return EXIT.unknown;
}

/** Gives whether all is as the user asked. */
async function cleanUp(ledger: Ledger, { keep }: PreflightOptions, impatience: AbortSignal): Promise<boolean> {
  const home = ledger.home();
  if (!home) return true;
  if (keep) {
    warn(`Kept. Look with: whydns status --whydns-namespace ${home}`);
    warn(`Remove all of it with: kubectl delete namespace ${home}`);
    return true;
  }
  const left = await withProgress(`Removing ${home}`, () => ledger.remove(impatience));
  for (const line of leftoverLines(left)) warn(line);
  return left.length === 0;
}

/** The result or the error is printed first, since the removal takes a while. */
export async function preflight(options: PreflightOptions): Promise<ExitCode> {
  const id = randomBytes(4).toString('hex');
  const { first: signal, second, release } = catchInterruptions();
  let ledger: Ledger | undefined;
  let code: ExitCode;
  try {
    const kube = await connectToKube(options);
    ledger = createLedger(kube, id);
    code = print(await examine({ kube, ledger, signal }, id, options), options);
  } catch (error) {
    code = printFailure(signal.aborted ? new CliError('Interrupted before there was a result.') : error, options);
  }
  const isClean = !ledger || (await cleanUp(ledger, options, second));
  release();
  return isClean || code === EXIT.degraded ? code : EXIT.unknown;
}
