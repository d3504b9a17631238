// What the metrics cost through prom-client, and what bypassing it saves: `--nodes=5000`.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from './agent/rig.ts';
import { option } from './agent/table.ts';
import { bundle, nodeFlags } from './programs.ts';

export async function run(args: string[]): Promise<void> {
  const nodes = Number(option(args, 'nodes') ?? 5000);
  if (!Number.isInteger(nodes) || nodes < 2) throw new Error('--nodes takes a whole number of 2 or more.');
  const execPath = join(TOOLS, 'conda/bin/node');
  if (!existsSync(execPath)) throw new Error('Run test/bench/agent/install.sh first.');
  const program = join(bundle('bench'), 'bench/compare.mjs');
  execFileSync(execPath, [...nodeFlags('aggregator'), program, String(nodes)], { stdio: 'inherit' });
}
