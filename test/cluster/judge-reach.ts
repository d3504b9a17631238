// Runs the built `whydns reach` against a staged case, one row at a time.
import { deepStrictEqual, match, ok } from 'node:assert/strict';
import type { HopName, Reach } from '../../core/reach/model/result.ts';
import { whydns } from './cli.ts';
import { stopwatch } from './clock.ts';
import { messageOf } from './failure.ts';
import { run } from './lab.ts';
import type { Trial } from './trial.ts';

const HEALTHY_SECONDS = 3;
const BROKEN_SECONDS = 10;

export interface ReachRow {
  /** What follows `whydns reach`. */
  args: string[];
  /** A function of the case to run first. */
  after?: string;
  /** The first broken hop, and the only finding above info. Left out, the path works. */
  broken?: [hop: HopName, code: string];
  /** Some text of the answer, without its measurement. */
  says?: RegExp;
}

async function judgeRow({ args, broken, says }: ReachRow, { outcome }: Trial): Promise<void> {
  const elapsed = stopwatch();
  const { code, stdout, stderr } = await whydns(['reach', ...args]);
  const seconds = elapsed();
  ok(stdout, `exit ${code}: ${stderr}`);
  const { measurement, ...reach }: Reach = JSON.parse(stdout);
  const codes = reach.findings.filter(({ severity }) => severity !== 'info').map((finding) => finding.code);
  const text = JSON.stringify(reach);
  console.log(`  reach ${args.join(' ')}: exit ${code} in ${seconds.toFixed(1)} s ${codes.join()}`);
  outcome.found = [...new Set([...outcome.found, ...codes])];
  outcome.verdictSeconds = Math.max(outcome.verdictSeconds ?? 0, seconds);
  const hop = reach.hops.find(({ state }) => state === 'broken')?.name;
  deepStrictEqual([code, hop, ...codes], broken ? [1, ...broken] : [0, undefined], text);
  if (says) match(text, says);
  ok(seconds <= (broken ? BROKEN_SECONDS : HEALTHY_SECONDS), `took ${seconds.toFixed(1)} s`);
}

/** Stages once, and judges every row even if one fails. */
export function judgeReach(rowsOf: (trial: Trial) => ReachRow[]): (trial: Trial) => Promise<void> {
  return async (trial) => {
    await Promise.all([run(process.execPath, ['scripts/bundle.mjs', 'cli']), trial.act('stage')]);
    const failures: string[] = [];
    for (const row of rowsOf(trial)) {
      if (row.after) await trial.act(row.after);
      await judgeRow(row, trial).catch((error) => failures.push(`reach ${row.args.join(' ')}: ${messageOf(error)}`));
    }
    if (failures.length > 0) throw new Error(failures.join('\n'));
    await trial.act('heal');
  };
}
