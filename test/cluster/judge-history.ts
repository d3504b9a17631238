// Tells the story of a blip and a Corefile typo with the real command, after the aggregator has restarted.
import { deepStrictEqual, match, ok } from 'node:assert/strict';
import type { WholeHistory } from '../../cli/terminal/history-shape.ts';
import type { Report } from '../../core/report/report.ts';
import { whydns } from './cli.ts';
import { eventually } from './clock.ts';
import { restartAggregator } from './judge-lifecycle.ts';
import { run } from './lab.ts';
import { describe, differences, relevantFindings } from './report.ts';
import type { Trial } from './trial.ts';
import { awaitHealthy, watch } from './watch.ts';

const LIMIT_SECONDS = 60;
const CODE = 'dns-config-broken';
const LEAD = /a lead, not proof: .*the Corefile in kube-system\/coredns was edited: .*cluster\.locl/;

async function printed(args: string[], exitCode: number, input?: string): Promise<string> {
  const { code, stdout, stderr } = await whydns(args, input);
  ok(code === exitCode, `whydns ${args.join(' ')}: exit ${code}: ${stderr}`);
  return stdout;
}

function namesTheEdit(report: string): void {
  const finding = (JSON.parse(report) as Report).findings.find(({ code }) => code === CODE);
  match(finding?.evidence.join('\n') ?? 'no such finding', LEAD);
}

export async function judgeHistory({ outcome, act }: Trial): Promise<void> {
  const { expected } = outcome;
  await run(process.execPath, ['scripts/bundle.mjs', 'cli']);
  const since = ['--since', new Date().toISOString()];
  const history = async (): Promise<WholeHistory> => JSON.parse(await printed(['history', ...since], 0));

  await watch([]).during(act('blip'));
  await eventually('blip', LIMIT_SECONDS, async () => (await history()).blips.length > 0);
  await awaitHealthy(LIMIT_SECONDS);

  await act('stage');
  const verdict = await watch(expected).until('verdict', LIMIT_SECONDS, (report) => differences(report, expected));
  outcome.found = relevantFindings(verdict.report, expected).map(describe);
  outcome.verdictSeconds = verdict.seconds;
  namesTheEdit(JSON.stringify(verdict.report));
  namesTheEdit(await printed(['sweep'], 1));
  await act('heal');
  await awaitHealthy(2 * LIMIT_SECONDS);

  const before = await history();
  await restartAggregator();
  const after = await history();
  console.log(JSON.stringify({ blips: after.blips, changes: after.changes }, null, 2));
  deepStrictEqual(after, before, 'the restart changed the history');

  const bundle = await printed(['bundle', '-', '--finding', CODE], 0);
  namesTheEdit(await printed(['diagnose', '-'], 1, bundle));
  deepStrictEqual(JSON.parse(await printed(['history', '-', ...since], 0, bundle)).changes, after.changes);

  const { findings, blips, changes } = after;
  deepStrictEqual(
    [findings.map(({ code }) => code), changes.map(({ kind }) => kind), blips.length],
    [[CODE], ['corefile', 'corefile'], 1],
  );
  match(changes[1]?.diff ?? '', /^\+ +kubernetes cluster\.locl/m);
  const seconds = blips.map((blip) => (Date.parse(blip.until) - Date.parse(blip.since)) / 1000);
  ok(
    seconds.every((each) => each >= 7 && each <= 17),
    `the blip lasted ${seconds} s`,
  );
}
