// The bundled agent on loopback. `--only=cpu,latency,plan,day` picks measurements. `--rate=N` sets the probes
// a second of the first, and `--days=N` the length of the last. Needs agent/install.sh.
import { measureCpu, measureLatency } from './agent/per-probe.ts';
import { type Rig, withRig } from './agent/rig.ts';
import { measureDay, measurePlans } from './agent/steady.ts';
import { option, printTable, type Row } from './agent/table.ts';

const MEASUREMENTS = new Map<string, (rig: Rig, args: string[]) => Promise<Row[]>>([
  ['cpu', measureCpu],
  ['latency', measureLatency],
  ['plan', measurePlans],
  ['day', measureDay],
]);

export async function run(args: string[]): Promise<void> {
  const rows: Row[] = [];
  for (const name of option(args, 'only')?.split(',') ?? MEASUREMENTS.keys()) {
    const measure = MEASUREMENTS.get(name);
    if (!measure) throw new Error(`No such measurement: ${name}. Choose from ${[...MEASUREMENTS.keys()].join(', ')}.`);
    rows.push(...(await withRig((rig) => measure(rig, args))));
  }
  printTable(rows);
}
