import { saveEvidence } from '../evidence/snapshot.ts';
import type { Assessment } from '../loop/monitor.ts';
import { MAX_CONCURRENT_SWEEPS, type StartSweep } from '../loop/sweeps.ts';
import type { World } from '../loop/world.ts';
import type { Metrics } from '../outputs/metrics.ts';
import { buildReport, type Report } from '../outputs/report.ts';
import { HttpError } from './http-error.ts';
import { json, type Reply, type Route } from './server.ts';
import { parseSweepRequest } from './sweep-request.ts';

export interface Sources {
  world: World;
  metrics: Metrics;
  startSweep: StartSweep;
  assessment(): Assessment;
  report(): Report;
}

const ok = (): Reply => ({ type: 'text/plain; charset=utf-8', body: 'ok\n' });

export function createRoutes({ world, metrics, startSweep, assessment, report }: Sources): Route[] {
  async function sweep({ body, query }: Parameters<Route['handle']>[0]): Promise<Reply> {
    const running = startSweep(parseSweepRequest(body, world.situation()));
    if (!running)
      throw new HttpError(429, `${MAX_CONCURRENT_SWEEPS} sweeps are running already; try again in a few seconds.`);
    const swept = await running;
    // What continuous probing already knows of began before the sweep did.
    const known = new Map(assessment().findings.map(({ id, since }) => [id, since]));
    const findings = swept.findings.map((finding) => ({ ...finding, since: known.get(finding.id) ?? finding.since }));
    const evidence = query.get('evidence') === 'true' ? saveEvidence(swept.snapshot) : undefined;
    return json({ ...buildReport({ ...swept, findings }), evidence });
  }

  return [
    { method: 'GET', path: '/healthz', open: true, handle: ok },
    // Ready even while the API server is away, or the Service would turn agents and people away just then.
    { method: 'GET', path: '/readyz', open: true, handle: ok },
    {
      method: 'GET',
      path: '/metrics',
      open: true,
      handle: async () => ({ type: metrics.contentType, body: await metrics.scrape(assessment(), report()) }),
    },
    { method: 'GET', path: '/api/v1/report', handle: () => json(report()) },
    {
      method: 'GET',
      path: '/api/v1/evidence',
      handle: () => json(saveEvidence({ ...assessment().snapshot, now: world.situation().now })),
    },
    { method: 'POST', path: '/api/v1/sweeps', handle: sweep },
  ];
}
