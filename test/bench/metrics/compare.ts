// `compare NODES STATE`: prints what each output costs in a cluster in that state.
import { pino } from 'pino';
import { createHistory } from '../../../aggregator/history/history.ts';
import { restoreState } from '../../../aggregator/history/restore.ts';
import { json } from '../../../aggregator/http/server.ts';
import { createMetrics } from '../../../aggregator/outputs/metrics.ts';
import { createPublisher } from '../../../aggregator/outputs/publisher.ts';
import { viewHosts } from '../../../aggregator/page/hosts.ts';
import { viewNetwork } from '../../../aggregator/page/network.ts';
import { inSlices } from '../../../aggregator/scheduling/slices.ts';
import { median } from '../../../core/basics/collections.ts';
import type { Changes } from '../../../core/findings/tracker.ts';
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

/** As after a tick. If a finding opened in it, its evidence is packed. */
function publish(changes: Changes): Promise<void> {
  const publisher = createPublisher({ saveReport: async () => true, recordEvent: async () => {} }, restored, history);
  const built = buildReport(assessment);
  const moment = { ...quiet, changes, report: () => built };
  history.record(moment);
  publisher.publish({ ...moment, open: () => [], config: '' });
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
  'Events and a save, with the report': () => publish(quiet.changes),
};

// What the set-up left behind is none of their doing.
globalThis.gc?.();
// They take turns, so that a slow spell of the host falls on all alike.
const rows = Object.entries(WORKS).map(([name, work]) => ({ name, work, costs: [] as Cost[] }));
for (let repeat = 0; repeat < REPEATS; repeat++) for (const { work, costs } of rows) costs.push(await costOf(work));
if (state === 'cut') {
  const work = (): Promise<void> => publish(changes);
  rows.push({
    name: 'The same when the finding opens, and packing its evidence, once',
    work,
    costs: [await costOf(work)],
  });
  if (history.incidents.replayable().length === 0) throw new Error("The finding's evidence was not kept.");
}

const cell = (times: number[]): string => `${median(times)?.toFixed(0)} (${Math.max(...times).toFixed(0)})`;
console.log(`\nThe cluster is ${state}, its status is ${report.status}, and it has ${series.length} series.\n`);
console.log('| What | CPU, in ms | Longest turn, in ms |\n|---|---|---|');
for (const { name, costs } of rows)
  console.log(
    `| ${name} | ${cell(costs.map((cost) => cost.totalMs))} | ${cell(costs.map((cost) => cost.longestTurnMs))} |`,
  );
