// `compare NODES STATE`: prints what each output costs in a cluster in that state.
import { pino } from 'pino';
import { createHistory } from '../../../aggregator/history/history.ts';
import { packEvidence } from '../../../aggregator/history/pack.ts';
import { restoreState } from '../../../aggregator/history/restore.ts';
import { json } from '../../../aggregator/http/server.ts';
import { createMetrics } from '../../../aggregator/outputs/metrics.ts';
import { createPublisher } from '../../../aggregator/outputs/publisher.ts';
import { viewHosts } from '../../../aggregator/page/hosts.ts';
import { viewNetwork } from '../../../aggregator/page/network.ts';
import { inSlices } from '../../../aggregator/scheduling/slices.ts';
import { median } from '../../../core/basics/collections.ts';
import { buildReport, summarize } from '../../../core/report/report.ts';
import { type State, stillCluster } from './cluster.ts';
import { type Cost, costOf } from './cost.ts';

const REPEATS = 7;

const metrics = createMetrics();
const state = process.argv[3] as State;
const { assessment, changes } = await stillCluster(Number(process.argv[2]), state, metrics.observe);
const report = buildReport(assessment);
const log = pino({ level: 'silent' });
const restored = restoreState({}, log);
const history = createHistory(restored, log);
const quiet = { assessment, changes: { opened: [], cleared: [] }, blips: [], report: () => report };

const series = [...assessment.snapshot.series.values()];
const runsPerSecond = Math.round(series.reduce((sum, { everyMs }) => sum + (everyMs ? 1000 / everyMs : 0), 0));
const runs = series.slice(0, runsPerSecond).map(({ probe }) => probe);
const passed = { at: 0, rttMs: 1.5 };

function publishAndSave(): Promise<void> {
  const publisher = createPublisher({ saveReport: async () => true, recordEvent: async () => {} }, restored, history);
  const built = buildReport(assessment);
  publisher.publish({ ...quiet, changes, report: () => built, open: () => [], config: '' });
  return publisher.flush();
}

const WORKS: Record<string, () => unknown> = {
  [`Counting one second's ${runsPerSecond} runs`]: () => {
    for (const probe of runs) metrics.observe(probe, passed);
  },
  'The report': () => json(buildReport(assessment)),
  'A whole scrape': () => metrics.scrape(assessment, summarize(assessment)),
  'The view of the network': async () => json(await inSlices(viewNetwork(assessment))),
  'The view of the hosts': () => json(viewHosts(assessment)),
  "The history's share of a tick": () => history.record(quiet),
  'The timeline': () => json(history.timeline()),
  'Events and a save, with the report': publishAndSave,
};

// What the set-up left behind is none of their doing.
globalThis.gc?.();
// They take turns, so that a slow spell of the host falls on all alike.
const rows = Object.entries(WORKS).map(([name, work]) => ({ name, work, costs: [] as Cost[] }));
for (let repeat = 0; repeat < REPEATS; repeat++) for (const { work, costs } of rows) costs.push(await costOf(work));
if (state === 'cut') {
  const work = (): Promise<Buffer> => packEvidence(assessment.snapshot, report, Number.POSITIVE_INFINITY);
  rows.push({ name: "Packing the finding's evidence, once", work, costs: [await costOf(work)] });
}

const cell = (times: number[]): string => `${median(times)?.toFixed(0)} (${Math.max(...times).toFixed(0)})`;
console.log(`\nThe cluster is ${state}, its status is ${report.status}, and it has ${series.length} series.\n`);
console.log('| What | CPU, in ms | Longest turn, in ms |\n|---|---|---|');
for (const { name, costs } of rows)
  console.log(
    `| ${name} | ${cell(costs.map((cost) => cost.totalMs))} | ${cell(costs.map((cost) => cost.longestTurnMs))} |`,
  );
