// The real aggregator under simulated agents, on Linux. It needs two open files a node, in each of two processes.
//   --nodes=500,1000,5000  --phases=steady,sweep  --profiles=DIRECTORY
//   --apart, for agents that cannot share a connection
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { TOOLS } from './agent/rig.ts';
import { option } from './agent/table.ts';
import { type Figures, measure, PHASES, USUAL_PHASES } from './aggregator/measure.ts';
import { tableOf } from './aggregator/table.ts';
import { bundle } from './programs.ts';

const [LEAST_NODES, MOST_NODES] = [10, 10_000];

export async function run(args: string[]): Promise<void> {
  const sizes = (option(args, 'nodes') ?? '500,1000,5000').split(',').map(Number);
  if (!sizes.every((size) => Number.isInteger(size) && size >= LEAST_NODES && size <= MOST_NODES))
    throw new Error(`--nodes takes whole numbers from ${LEAST_NODES} to ${MOST_NODES}.`);
  const phases = option(args, 'phases')?.split(',') ?? USUAL_PHASES;
  if (!phases.every((phase) => PHASES.some((known) => known === phase)))
    throw new Error(`--phases takes some of ${PHASES.join(', ')}.`);
  const profiles = option(args, 'profiles');
  if (profiles) await mkdir(profiles, { recursive: true });

  const directory = join(bundle('bench'), 'bench');
  const execPath = join(TOOLS, 'conda/bin/node');
  if (!existsSync(execPath)) throw new Error('Run test/bench/agent/install.sh first.');
  const all: Figures[] = [];
  for (const nodes of sizes)
    all.push(await measure({ nodes, directory, execPath, apart: args.includes('--apart'), phases, profiles }));
  console.log(tableOf(all));
}
