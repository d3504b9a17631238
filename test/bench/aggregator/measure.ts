// One cluster size, taken through each phase in turn.
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '../../../core/report/report.ts';
import { type Change, nodeName } from './layout.ts';
import type { Usage } from './meter.ts';
import { type Rig, type RigOptions, startRig } from './rig.ts';

export const USUAL_PHASES = ['steady', 'change', 'sweep', 'restart', 'overlay', 'replica', 'flood', 'floor'] as const;
/** A complete sweep takes minutes, so it runs only when it is named. */
export const PHASES = [...USUAL_PHASES, 'complete'] as const;
export type Phase = (typeof PHASES)[number];

export interface MeasureOptions extends RigOptions {
  phases: readonly string[];
  /** Where to write a CPU profile of each phase. Profiling adds to the figures. */
  profiles?: string;
}

/** A time is unset where what it waited for never came. */
export interface Figures {
  nodes: number;
  usage: Partial<Record<Phase | 'start', Usage & { machineLoad: number }>>;
  steady?: { scrapeSeconds: number[]; series: number; networkSeconds: number; hostsSeconds: number };
  change?: { planUpdates: number };
  sweep?: Pick<Report, 'status' | 'coverage'> & { seconds: number };
  complete?: Pick<Report, 'status' | 'complete'> & { seconds: number };
  restart?: { seconds?: number };
  overlay?: { seconds?: number };
  replica?: { seconds?: number };
  flood?: { seconds?: number; tried: number; answered: number };
  floor?: Usage;
  falseFindings: string[];
}

/** At 5,000 nodes, and less often in proportion. */
const CHURN_EVERY_MS: Record<Change['kind'], number> = { service: 1000, host: 20_000, node: 20_000 };
const SETTLE_MS = 12_000;
// Long enough for a full collection.
const STEADY_MS = 60_000;
const SCRAPES = 4;
const DOWN_MS = 5000;
const FLOOD_PER_SECOND = 500;
const PATIENCE_MS = 240_000;

async function secondsUntil(holds: () => boolean | Promise<boolean>, gapMs: number): Promise<number | undefined> {
  const startedAt = performance.now();
  while (!(await holds())) {
    if (performance.now() - startedAt > PATIENCE_MS) return undefined;
    await sleep(gapMs);
  }
  return (performance.now() - startedAt) / 1000;
}

async function isWhole(rig: Rig): Promise<boolean> {
  const { status, agents }: Report = JSON.parse((await rig.request('/api/v1/report')).text);
  return status === 'healthy' && agents.reporting === agents.expected;
}

function startChurn(rig: Rig, nodes: number): () => void {
  const timers = (['service', 'host', 'node'] as const).map((kind) =>
    setInterval(() => rig.change(kind).catch(() => undefined), (CHURN_EVERY_MS[kind] * 5000) / nodes),
  );
  return () => timers.forEach(clearInterval);
}

/** With regular scrapes, and one look at the page. */
async function steady(rig: Rig): Promise<Figures['steady']> {
  const over = sleep(STEADY_MS);
  const after = (gaps: number, path: string): ReturnType<Rig['request']> =>
    sleep((gaps * STEADY_MS) / SCRAPES).then(() => rig.request(path));
  const [network, hosts, ...scrapes] = await Promise.all([
    after(1, '/api/v1/network'),
    after(2, '/api/v1/hosts'),
    ...Array.from({ length: SCRAPES }, (_, index) => after(index + 0.5, '/metrics')),
  ]);
  await over;
  return {
    scrapeSeconds: scrapes.map(({ seconds }) => seconds),
    series: scrapes[0]?.text.split('\n').filter((line) => line.startsWith('whydns_')).length ?? 0,
    networkSeconds: network.seconds,
    hostsSeconds: hosts.seconds,
  };
}

async function replaceNode(rig: Rig): Promise<Figures['change']> {
  await sleep(3000);
  const before = await rig.load.call('counts');
  await rig.change('node');
  await sleep(6000);
  return { planUpdates: (await rig.load.call('counts')).planUpdates - before.planUpdates };
}

const alarmsOf = ({ findings }: Report): string[] =>
  findings.filter(({ severity }) => severity !== 'info').map(({ id }) => `${id} in a sweep`);

async function sweep(rig: Rig, falseFindings: string[]): Promise<Figures['sweep']> {
  const { text, seconds } = await rig.request('/api/v1/sweeps', '{}');
  const report: Report = JSON.parse(text);
  falseFindings.push(...alarmsOf(report));
  return { seconds, status: report.status, coverage: report.coverage };
}

async function sweepCompletely(rig: Rig, falseFindings: string[]): Promise<Figures['complete']> {
  const startedAt = performance.now();
  await rig.request('/api/v1/sweeps?id=bench&wait=false', '{"complete": true}');
  for (;;) {
    await sleep(1000);
    const { report }: { report?: Report } = JSON.parse((await rig.request('/api/v1/sweeps?id=bench')).text);
    if (!report) continue;
    falseFindings.push(...alarmsOf(report));
    return { seconds: (performance.now() - startedAt) / 1000, status: report.status, complete: report.complete };
  }
}

/** Takes the finding that it expects off the rig's list, so that only false ones stay there. */
async function cutOverlay(rig: Rig, index: number): Promise<{ seconds?: number }> {
  await secondsUntil(() => rig.open.size === 0, 100);
  await rig.load.call('cutOverlay', index);
  const position = (): number =>
    rig.opened.findIndex(({ code, nodes }) => code === 'overlay-broken' && nodes.join() === nodeName(index));
  const seconds = await secondsUntil(() => position() >= 0, 50);
  if (position() >= 0) rig.opened.splice(position(), 1);
  await rig.load.call('cutOverlay', undefined);
  return { seconds };
}

async function comeBack(rig: Rig): Promise<{ seconds?: number }> {
  const seconds = await secondsUntil(() => isWhole(rig), 1000);
  // A false finding would open only after its hold.
  await sleep(SETTLE_MS);
  return { seconds };
}

async function comeBackInFlood(rig: Rig): Promise<Figures['flood']> {
  await rig.load.call('flood', FLOOD_PER_SECOND);
  const { seconds } = await comeBack(rig);
  await rig.load.call('flood', 0);
  const { intrusions, intrusionsAnswered } = await rig.load.call('counts');
  return { seconds, tried: intrusions, answered: intrusionsAnswered };
}

async function measureFloor(options: RigOptions): Promise<Usage> {
  const rig = await startRig(options, 'bare');
  try {
    await secondsUntil(async () => (await rig.load.call('counts')).streams >= 2 * options.nodes, 500);
    await sleep(SETTLE_MS / 2);
    await rig.subject().call('usage');
    await sleep(STEADY_MS / 4);
    return await rig.subject().call('usage');
  } finally {
    await rig.stop();
  }
}

export async function measure(options: MeasureOptions): Promise<Figures> {
  const figures = await measureAggregator(options);
  return options.phases.includes('floor') ? { ...figures, floor: await measureFloor(options) } : figures;
}

async function measureAggregator({ phases, profiles, ...options }: MeasureOptions): Promise<Figures> {
  const { nodes } = options;
  const rig = await startRig(options);
  const figures: Figures = { nodes, usage: {}, falseFindings: [] };
  let stopChurn = (): void => undefined;

  async function phase<T>(name: Phase | 'start', work: () => Promise<T>): Promise<T> {
    if (profiles) await rig.subject().call('startProfile');
    if (name !== 'restart' && name !== 'flood')
      await Promise.all([rig.subject().call('usage'), rig.load.call('usage')]);
    const result = await work();
    figures.usage[name] = { ...(await rig.subject().call('usage')), machineLoad: loadavg()[0] ?? 0 };
    const generator = { ...(await rig.load.call('counts')), cores: (await rig.load.call('usage')).cores };
    const brief = (_: string, value: unknown): unknown => (typeof value === 'number' ? +value.toFixed(2) : value);
    console.error(`${nodes} nodes, ${name}: ${JSON.stringify({ result, ...figures.usage[name], generator }, brief)}`);
    if (profiles) await rig.subject().call('saveProfile', join(profiles, `${name}-${nodes}.cpuprofile`));
    return result;
  }
  const ifAsked = async <T>(name: Phase, work: () => Promise<T>): Promise<T | undefined> =>
    phases.includes(name) ? phase(name, work) : undefined;

  try {
    if ((await phase('start', () => secondsUntil(() => isWhole(rig), 1000))) === undefined)
      throw new Error(`The fleet never became whole: ${(await rig.request('/api/v1/report')).text.slice(0, 2000)}`);
    figures.change = await ifAsked('change', () => replaceNode(rig));
    stopChurn = startChurn(rig, nodes);
    await sleep(figures.change ? SETTLE_MS / 4 : SETTLE_MS);
    figures.steady = await ifAsked('steady', () => steady(rig));
    figures.sweep = await ifAsked('sweep', () => sweep(rig, figures.falseFindings));
    figures.complete = await ifAsked('complete', () => sweepCompletely(rig, figures.falseFindings));
    figures.overlay = await ifAsked('overlay', () => cutOverlay(rig, nodes >> 1));
    figures.replica = await ifAsked('replica', () => cutOverlay(rig, 1));
    if (phases.includes('restart')) {
      await rig.restart(DOWN_MS);
      figures.restart = await phase('restart', () => comeBack(rig));
    }
    if (phases.includes('flood')) {
      await rig.restart(DOWN_MS);
      figures.flood = await phase('flood', () => comeBackInFlood(rig));
    }
    figures.falseFindings.push(...rig.opened.map(({ id, nodes }) => `${id} on ${nodes.slice(0, 3).join(' ')}`));
    return figures;
  } finally {
    stopChurn();
    await rig.stop();
  }
}
