// The real server and routes, over an assessment that stands still.
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { createRoutes } from '../../aggregator/api/routes.ts';
import { createIncidents } from '../../aggregator/history/incidents.ts';
import { startHttpServer } from '../../aggregator/http/server.ts';
import type { Sources } from '../../aggregator/http/sources.ts';
import { createMetrics } from '../../aggregator/outputs/metrics.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { createModel } from '../model/model.ts';

export const TOKEN = 'a-token-for-tests';

export async function serveStill(
  assessment: Assessment,
  { trustsLoopback = true, ...overrides }: Partial<Sources> & { trustsLoopback?: boolean } = {},
): Promise<{ url: string; stop(): void }> {
  const { world } = createModel({ nodes: 3 });
  const report = buildReport(assessment);
  const { port, stop } = await startHttpServer({
    routes: createRoutes({
      world,
      catchUp: async () => {},
      metrics: createMetrics(),
      sweeps: createSweeps(world),
      assessment: () => assessment,
      report: () => report,
      recent: () => [],
      timeline: () => ({ blips: [], changes: [], replayable: [] }),
      incidents: createIncidents([], pino({ level: 'silent' })),
      ...overrides,
    }),
    apiToken: () => TOKEN,
    trustsLoopback,
    log: pino({ level: 'silent' }),
    address: '127.0.0.1',
    port: 0,
  });
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${port}`, stop };
}
