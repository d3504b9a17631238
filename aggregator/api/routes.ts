import { HttpError } from '../../core/api/http-error.ts';
import { summarize } from '../../core/report/report.ts';
import { type ApiRoute, json, type Reply } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import { pageRoutes } from '../page/routes.ts';
import { createDetachedSweeps } from './detached-sweeps.ts';
import { createEvidenceSender } from './evidence-download.ts';
import { explainRoutes } from './explain-routes.ts';
import { historyRoutes, keptEvidence } from './history-routes.ts';
import { reachRoutes } from './reach-routes.ts';
import { sweepIdOf, sweepRoutes } from './sweep-routes.ts';

const ok = (): Reply => ({ type: 'text/plain; charset=utf-8', body: 'ok\n' });

export function createRoutes(sources: Sources): ApiRoute[] {
  const { world, metrics, assessment, report } = sources;
  const sendEvidence = createEvidenceSender();
  const detached = createDetachedSweeps();

  function evidence({ query }: Parameters<ApiRoute['handle']>[0]): Promise<Reply> {
    if (query.has('finding')) return keptEvidence(sources, query);
    return sendEvidence(query, () => {
      const steady = assessment();
      if (!query.has('sweep'))
        return { assessment: { ...steady, snapshot: { ...steady.snapshot, now: world.situation().now } } };
      const state = detached.ask(sweepIdOf(query, 'sweep'));
      if (typeof state === 'object' && state.swept) return { assessment: state.swept };
      throw new HttpError(404, 'is the id of no finished sweep whose evidence is kept', 'sweep');
    });
  }

  return [
    { method: 'GET', path: '/healthz', open: true, handle: ok },
    // Ready even while the API server is away, or the Service would turn agents and people away just then.
    { method: 'GET', path: '/readyz', open: true, handle: ok },
    {
      method: 'GET',
      path: '/metrics',
      open: true,
      handle: async () => ({
        type: metrics.contentType,
        body: await metrics.scrape(assessment(), summarize(assessment())),
      }),
    },
    { method: 'GET', path: '/api/v1/report', handle: () => json(report()) },
    { method: 'GET', path: '/api/v1/evidence', handle: evidence },
    ...sweepRoutes(sources, detached, sendEvidence),
    ...historyRoutes(sources),
    ...explainRoutes(sources),
    ...reachRoutes(sources),
    ...pageRoutes(sources),
  ];
}
