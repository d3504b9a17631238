import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AGGREGATOR, readEvidence } from './api.ts';
import { kubectl } from './lab.ts';
import type { Finding, Report } from './report.ts';

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** A report that is not as expected. */
export class WrongReport extends Error {
  /** A sweep's own, or else asked for at once, while it still holds what led to the report. */
  readonly evidence: Promise<unknown>;

  constructor(
    message: string,
    readonly report: Report,
    readonly offending: Finding[],
  ) {
    super(message);
    this.evidence = report.evidence ? Promise.resolve(report.evidence) : readEvidence().catch(messageOf);
  }
}

/** Saves what is needed to debug a failure, before healing removes it, and returns the text to print. */
export async function explainFailure(scenario: string, error: unknown): Promise<string> {
  const wrong = error instanceof WrongReport ? error : undefined;
  const json = (value: unknown) => JSON.stringify(value, null, 2);
  const logs = (selector: string) => kubectl('-n', 'whydns', 'logs', '-l', selector, '--prefix', '--tail=500');
  const files = {
    'evidence.json': (wrong?.evidence ?? readEvidence()).then(json),
    ...(wrong && { 'report.json': Promise.resolve(json({ ...wrong.report, evidence: undefined })) }),
    'pods.txt': kubectl('get', 'pods', '-A', '-o', 'wide'),
    'aggregator.log': logs(AGGREGATOR),
    'agents.log': logs('app.kubernetes.io/component in (agent-pod, agent-host)'),
  };
  // The fault may keep any of these from being read; its file then says why.
  const texts = await Promise.all(Object.values(files).map((text) => text.catch(messageOf)));
  const folder = await mkdtemp(join(tmpdir(), `whydns-${scenario}-`));
  await Promise.all(Object.keys(files).map((name, index) => writeFile(join(folder, name), texts[index] ?? '')));
  return [messageOf(error), ...(wrong?.offending.map(json) ?? []), `Evidence and logs are in ${folder}`].join('\n');
}
