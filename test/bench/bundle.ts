// Saves and diagnoses the bundle of a wide outage, with the built command: `--nodes=5000`.
import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { MAX_BUNDLE_BYTES } from '../../cli/bundle/file.ts';
import { describeLeftOut, type LeftOut } from '../../core/evidence/left-out.ts';
import type { Report } from '../../core/report/report.ts';
import { API_TOKEN, startFakeApi, USER_TOKEN } from '../cli/fake-api.ts';
import { option, printTable, type Row } from './agent/table.ts';
import type { Serving } from './bundle/outage.ts';
import { bundle } from './programs.ts';

const OUTAGES = ['overlay cut everywhere', 'all replicas deaf'];

const mib = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;
const causesOf = ({ findings }: Report): string[] =>
  findings.filter(({ severity }) => severity !== 'info').map(({ id, nodes }) => `${id} on ${nodes.length} nodes`);

/** Runs the command, and gives what it printed and what it cost. */
async function whydns(dist: string, args: string[]): Promise<{ report: Report & { leftOut?: LeftOut }; cost: string }> {
  const meter = pathToFileURL(join(dist, 'bench/usage-at-exit.mjs')).href;
  const words = ['--import', meter, join(dist, 'cli/whydns.mjs'), ...args, '--output', 'json'];
  const startedAt = performance.now();
  const [stdout, stderr] = await new Promise<[string, string]>((resolve) =>
    execFile(process.execPath, words, { maxBuffer: MAX_BUNDLE_BYTES }, (_, ...printed) => resolve(printed)),
  );
  if (!stdout.includes('"findings"')) throw new Error(`whydns ${args[0]} failed: ${stderr}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split('\n').at(-1) ?? '');
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(0);
  const cpu = ((userCPUTime + systemCPUTime) / 1e6).toFixed(0);
  return { report: JSON.parse(stdout), cost: `${seconds} s, ${cpu} s of CPU, ${mib(maxRSS * 1024)}` };
}

async function saveAndDiagnose(dist: string, port: number, what: string): Promise<Row[]> {
  const api = await startFakeApi(`http://127.0.0.1:${port}`, { portForward: 'fails' });
  const folder = mkdtempSync(join(tmpdir(), 'whydns-bench-'));
  const file = join(folder, 'bundle.json.gz');
  try {
    const saved = await whydns(dist, ['bundle', file, '--kubeconfig', devNull, '-s', api.url, '--token', USER_TOKEN]);
    const bytes = gunzipSync(readFileSync(file)).length;
    const read = await whydns(dist, ['diagnose', file]);
    // A finding that the evidence does not confirm is kept, with a note under its code.
    const unconfirmed = read.report.findings.filter(({ code }) =>
      read.report.notChecked.some(({ check }) => check === code),
    );
    const causes = causesOf(read.report).join(', ');
    return [
      {
        what: `${what}: size`,
        target: `saved, within ${mib(MAX_BUNDLE_BYTES)}`,
        measured: `${mib(bytes)}, or ${mib(statSync(file).size)} compressed. ${describeLeftOut(saved.report.leftOut) ?? 'Nothing is left out.'}`,
        met: bytes <= MAX_BUNDLE_BYTES,
      },
      { what: `${what}: whydns bundle`, measured: saved.cost },
      { what: `${what}: whydns diagnose`, measured: read.cost },
      {
        what: `${what}: findings`,
        target: "the report's, each shown by the saved evidence",
        measured: `${causes || 'none'}; ${unconfirmed.length} not shown`,
        met: causes !== '' && causes === causesOf(saved.report).join(', ') && unconfirmed.length === 0,
      },
    ];
  } finally {
    api.stop();
    rmSync(folder, { recursive: true });
  }
}

export async function run(args: string[]): Promise<void> {
  const nodes = Number(option(args, 'nodes') ?? 5000);
  if (!Number.isInteger(nodes) || nodes < 2) throw new Error('--nodes takes a whole number of 2 or more.');
  bundle('cli');
  const dist = bundle('bench');
  const rows: Row[] = [];
  function add(more: Row[]): void {
    for (const { what, measured } of more) console.error(`${what}: ${measured}`);
    rows.push(...more);
  }
  for (const outage of OUTAGES) {
    const execArgv = ['--max-old-space-size=4096'];
    const aggregator = fork(join(dist, 'bench/outage.mjs'), [outage, String(nodes), API_TOKEN], { execArgv });
    try {
      const ended = once(aggregator, 'exit').then(() => Promise.reject(new Error('The model has ended.')));
      const answer = async <T>(): Promise<T> => (await Promise.race([once(aggregator, 'message'), ended]))[0];
      const { ports } = await answer<Serving>();
      add(await saveAndDiagnose(dist, ports.current, outage));
      aggregator.send('longest turn');
      rows.push({
        what: `${outage}: the aggregator's longest turn`,
        measured: `${Math.round(await answer<number>())} ms`,
      });
      add(await saveAndDiagnose(dist, ports.older, `${outage}, from an older aggregator`));
      add(await saveAndDiagnose(dist, ports.tight, `${outage}, trimmed to 16 KB a node`));
    } finally {
      aggregator.kill();
    }
  }
  printTable(rows);
}
