// The load that whydns causes, counted in virtual time: `--nodes=100,200,1000 --seconds=60 --state=PATTERN`.
import { parseArgs } from 'node:util';
import { LIMITS, type Load, type Meter, meteredCluster, OUTAGE_FACTOR, OUTAGES } from '../model/load.ts';

const WINDOW_SECONDS = 10;
/** The states whose finding has a target of its own, in seconds. */
const NAMED_WITHIN: Record<string, number> = { 'Service rules gone everywhere': 20 };

async function row(nodes: number, state: string, meter: Meter, seconds: number, factor: number): Promise<string> {
  const start = meter.model.cluster.clock.now();
  const windows: Load[] = [];
  while (windows.length * WINDOW_SECONDS < seconds) windows.push(await meter.measure(WINDOW_SECONDS));
  const mean = (key: keyof Load): number => windows.reduce((sum, each) => sum + each[key], 0) / windows.length;
  const cell = (key: keyof Load, digits: number): string =>
    `${mean(key).toFixed(digits)} (${Math.max(...windows.map((each) => each[key])).toFixed(digits)})`;
  const [perNode, upstream] = [LIMITS.perNode * factor, LIMITS.upstream * factor];
  const within = NAMED_WITHIN[state];
  const isPrompt = within === undefined || [...meter.found.values()].some((at) => at - start <= within * 1000);
  const met = mean('perNode') <= perNode && mean('upstream') <= upstream && isPrompt;
  const found = [...meter.found].map(([code, at]) => `${code} after ${(at - start) / 1000} s`).join(', ') || 'none';
  const cells = [cell('perNode', 2), cell('upstream', 1), cell('api', 1), met ? 'yes' : 'no', found];
  return `| ${nodes} | ${state} | ${perNode}; ${upstream}${within ? `; ${within} s` : ''} | ${cells.join(' | ')} |`;
}

export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, strict: false });
  const seconds = Number(values.seconds ?? 60);
  const chosen = (state: string): boolean => new RegExp(String(values.state ?? '')).test(state);
  console.log(
    `Each a second: the mean (and the worst ${WINDOW_SECONDS} s) of ${2 * seconds} s of health or ${seconds} s of an outage.\n`,
  );
  console.log('| Nodes | State | Target | Queries a node | Upstream queries | API calls | Met | Findings |');
  console.log('|---|---|---|---|---|---|---|---|');
  for (const nodes of String(values.nodes ?? '100,200,1000')
    .split(',')
    .map(Number)) {
    if (chosen('healthy')) console.log(await row(nodes, 'healthy', await meteredCluster(nodes), 2 * seconds, 1));
    for (const [name, outage] of Object.entries(OUTAGES).filter(([each]) => chosen(each))) {
      const meter = await meteredCluster(nodes);
      meter.model.stage(outage(meter.model));
      console.log(await row(nodes, name, meter, seconds, OUTAGE_FACTOR));
    }
  }
}
