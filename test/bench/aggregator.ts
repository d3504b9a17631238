// The real aggregator under simulated agents, on Linux. It needs two open files a node, in each of two processes.
//   --nodes=500,1000,5000  --phases=steady,sweep  --node=PATH_TO_NODE  --profiles=DIRECTORY
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Figures, measure, PHASES } from './aggregator/measure.ts';
import { bundlePrograms } from './aggregator/programs.ts';
import { tableOf } from './aggregator/table.ts';

const [LEAST_NODES, MOST_NODES] = [10, 10_000];

export async function run(args: string[]): Promise<void> {
  const option = (name: string): string | undefined =>
    args.find((arg) => arg.startsWith(`--${name}=`))?.slice(`--${name}=`.length);
  const sizes = (option('nodes') ?? '500,1000,5000').split(',').map(Number);
  if (!sizes.every((size) => Number.isInteger(size) && size >= LEAST_NODES && size <= MOST_NODES))
    throw new Error(`--nodes takes whole numbers from ${LEAST_NODES} to ${MOST_NODES}.`);
  const phases = option('phases')?.split(',') ?? PHASES;
  if (!phases.every((phase) => PHASES.some((known) => known === phase)))
    throw new Error(`--phases takes some of ${PHASES.join(', ')}.`);
  const profiles = option('profiles');
  if (profiles) await mkdir(profiles, { recursive: true });

  const directory = await mkdtemp(join(tmpdir(), 'whydns-bench-'));
  try {
    await bundlePrograms(directory);
    const execPath = option('node') ?? process.execPath;
    const all: Figures[] = [];
    for (const nodes of sizes) all.push(await measure({ nodes, directory, execPath, phases, profiles }));
    console.log(tableOf(all));
  } finally {
    await rm(directory, { recursive: true });
  }
}
