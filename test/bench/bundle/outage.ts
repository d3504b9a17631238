// Plays an outage in the model, and then serves that moment through the aggregator's own routes.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { pino } from 'pino';
import { createRoutes } from '../../../aggregator/api/routes.ts';
import { type ApiRoute, startHttpServer } from '../../../aggregator/http/server.ts';
import type { Sources } from '../../../aggregator/http/sources.ts';
import { buildReport } from '../../../core/report/report.ts';
import { playOutage } from './moment.ts';

export interface Serving {
  ports: { current: number; older: number; tight: number };
}

/** About half of the evidence. It stands in for a cluster whose names and answers are much longer than the model's. */
const TIGHT_BYTES_PER_NODE = 16_000;

const [outage = '', nodes, token = ''] = process.argv.slice(2);
const { world, assessment } = await playOutage(outage, Number(nodes));
const report = buildReport(assessment);
const routes = createRoutes({
  world,
  assessment: () => assessment,
  report: () => report,
  recent: () => [],
  timeline: () => ({ blips: [], changes: [], replayable: [] }),
} as unknown as Sources);

async function serve(served: ApiRoute[]): Promise<number> {
  const options = { apiToken: () => token, trustsLoopback: true, log: pino(), address: '127.0.0.1', port: 0 };
  return (await startHttpServer({ ...options, routes: served })).port;
}
const withQuery = (query: string): ApiRoute[] =>
  routes.map((route) => ({ ...route, handle: (call) => route.handle({ ...call, query: new URLSearchParams(query) }) }));
const serving: Serving = {
  ports: {
    current: await serve(routes),
    // An older aggregator knows no parameter of the download, and so sends everything.
    older: await serve(withQuery('')),
    tight: await serve(withQuery(`gzip=true&trimTo=${TIGHT_BYTES_PER_NODE * Number(nodes)}`)),
  },
};

const delay = monitorEventLoopDelay();
delay.enable();
process.on('message', () => {
  process.send?.(delay.max / 1e6);
  delay.reset();
});
process.on('disconnect', () => process.exit());
process.send?.(serving);
