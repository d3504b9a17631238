// What the metrics, the report and the other outputs cost, each by itself: `--nodes=5000`.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from './agent/rig.ts';
import { option } from './agent/table.ts';
import { STATES } from './metrics/cluster.ts';
import { bundle, nodeFlags } from './programs.ts';

export async function run(args: string[]): Promise<void> {
  const nodes = Number(option(args, 'nodes') ?? 5000);
  if (!Number.isInteger(nodes) || nodes < 10) throw new Error('--nodes takes a whole number of 10 or more.');
  const execPath = join(TOOLS, 'conda/bin/node');
  if (!existsSync(execPath)) throw new Error('Run test/bench/agent/install.sh first.');
  const command = [...nodeFlags('aggregator'), '--expose-gc', join(bundle('bench'), 'bench/compare.mjs')];
  for (const state of STATES) execFileSync(execPath, [...command, String(nodes), state], { stdio: 'inherit' });
}
