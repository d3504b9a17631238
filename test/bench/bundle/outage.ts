// Plays an outage in the model, and then serves that moment through the aggregator's own routes.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { pino } from 'pino';
import { createRoutes } from '../../../aggregator/api/routes.ts';
import { type ApiRoute, startHttpServer } from '../../../aggregator/http/server.ts';
import type { Sources } from '../../../aggregator/http/sources.ts';
import type { Assessment } from '../../../core/loop/monitor.ts';
import { buildReport } from '../../../core/report/report.ts';
import { OUTAGES } from '../../model/load.ts';
import { createModel } from '../../model/model.ts';
import { replicaCount } from '../aggregator/layout.ts';

export interface Serving {
  ports: { current: number; older: number };
}

const WARM_UP_SECONDS = 30;
// By then a probe that fails in every round has all the samples that are kept.
const OUTAGE_SECONDS = 70;
// With the tick's own half second, as far apart as the aggregator's ticks are at 5,000 nodes.
const BETWEEN_TICKS_MS = 750;

const [outage = '', size, token = ''] = process.argv.slice(2);
const nodes = Number(size);
const replicas = Array.from({ length: replicaCount(nodes) }, (_, index) => `n${index + 1}`);
const model = createModel({ nodes, replicas, services: 2 * nodes, hosts: nodes });
const { clock } = model.cluster;

async function play(seconds: number): Promise<Assessment> {
  for (const end = clock.now() + seconds * 1000; ; ) {
    await model.advance(BETWEEN_TICKS_MS);
    const assessment = await model.tick();
    if (clock.now() >= end) return assessment;
  }
}

await play(WARM_UP_SECONDS);
model.stage(OUTAGES[outage]?.(model) ?? {});
const assessment = await play(OUTAGE_SECONDS);
const report = buildReport(assessment);
const routes = createRoutes({
  world: model.world,
  assessment: () => assessment,
  report: () => report,
  recent: () => [],
  timeline: () => ({ blips: [], changes: [], replayable: [] }),
} as unknown as Sources);

async function serve(served: ApiRoute[]): Promise<number> {
  const options = { apiToken: () => token, trustsLoopback: true, log: pino(), address: '127.0.0.1', port: 0 };
  return (await startHttpServer({ ...options, routes: served })).port;
}
// An older aggregator knows no parameter of the download, and so sends everything.
const older = routes.map(
  (route): ApiRoute => ({
    ...route,
    handle: (call) => route.handle({ ...call, query: new URLSearchParams() }),
  }),
);
const serving: Serving = { ports: { current: await serve(routes), older: await serve(older) } };

const delay = monitorEventLoopDelay();
delay.enable();
process.on('message', () => {
  process.send?.(delay.max / 1e6);
  delay.reset();
});
process.on('disconnect', () => process.exit());
process.send?.(serving);
