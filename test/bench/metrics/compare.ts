// Prints the table of the part `metrics`. Times are the CPU time of all threads, so other work on the host matters less.
import { setImmediate as yieldToIo } from 'node:timers/promises';
import { createMetrics } from '../../../aggregator/outputs/metrics.ts';
import { renderNodeMetrics } from '../../../aggregator/outputs/node-metrics.ts';
import { listNodeSeries } from '../../../aggregator/outputs/node-series.ts';
import { inSlices } from '../../../aggregator/scheduling/slices.ts';
import { median } from '../../../core/basics/collections.ts';
import { buildReport } from '../../../core/report/report.ts';
import { assessedCluster } from './cluster.ts';
import { renderWithPromClient } from './prom-client-nodes.ts';

const REPEATS = 11;

interface Cost {
  totalMs: number;
  longestTurnMs: number;
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function costOf(work: () => Promise<unknown>): Promise<Cost> {
  const start = cpuMs();
  let [turnStart, longestTurnMs, isOver] = [start, 0, false];
  const working = work().finally(() => {
    isOver = true;
  });
  while (!isOver) {
    await yieldToIo();
    longestTurnMs = Math.max(longestTurnMs, cpuMs() - turnStart);
    turnStart = cpuMs();
  }
  await working;
  return { totalMs: cpuMs() - start, longestTurnMs };
}

const assessment = await assessedCluster(Number(process.argv[2]));
const report = buildReport(assessment);
const metrics = createMetrics();
const series = [...assessment.snapshot.series.values()];

const byHand = (): Promise<string> => inSlices(renderNodeMetrics(assessment));
const text = await byHand();
if (text !== (await renderWithPromClient(assessment))) throw new Error('The two ways give different text.');

const runsPerSecond = Math.round(series.reduce((sum, { everyMs }) => sum + (everyMs ? 1000 / everyMs : 0), 0));
async function recordOneSecond(): Promise<void> {
  for (let run = 0; run < runsPerSecond; run++) {
    const { probe, samples } = series[run % series.length] ?? {};
    if (probe && samples?.[0]) metrics.observe(probe, samples[0]);
  }
}

// The text is encoded, as for a response, since V8 puts off joining strings until then.
const WORKS: Record<string, () => Promise<unknown>> = {
  [`Recording one second's ${runsPerSecond} runs with prom-client`]: recordOneSecond,
  "The nodes' values alone, with no text": () => inSlices(listNodeSeries(assessment, () => {})),
  "The nodes' gauges by hand": () => byHand().then(Buffer.from),
  "The nodes' gauges with prom-client": () => renderWithPromClient(assessment).then(Buffer.from),
  'A whole scrape, given the report': () => metrics.scrape(assessment, report).then(Buffer.from),
};

// They take turns, so that a slow spell of the host falls on all alike.
const rows = Object.entries(WORKS).map(([name, work]) => ({ name, work, costs: [] as Cost[] }));
for (let repeat = 0; repeat < REPEATS; repeat++) for (const { work, costs } of rows) costs.push(await costOf(work));

const cell = (times: number[]): string => `${median(times)?.toFixed(0)} (${Math.max(...times).toFixed(0)})`;
console.log(
  `The nodes have ${text.match(/^whydns_/gm)?.length} series. Each time is the median (and the worst) of ${REPEATS}.\n`,
);
console.log('| What | CPU, in ms | Longest turn, in ms |\n|---|---|---|');
for (const { name, costs } of rows)
  console.log(
    `| ${name} | ${cell(costs.map((cost) => cost.totalMs))} | ${cell(costs.map((cost) => cost.longestTurnMs))} |`,
  );
