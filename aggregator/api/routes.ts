import { HttpError } from '../../core/api/http-error.ts';
import { parseSweepRequest } from '../../core/api/sweep-request.ts';
import { jsonPieces } from '../../core/basics/json-pieces.ts';
import { plain } from '../../core/basics/text.ts';
import { saveEvidence } from '../../core/evidence/snapshot.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { MAX_CONCURRENT_SWEEPS } from '../../core/loop/sweeps.ts';
import { buildReport, type Report, summarize } from '../../core/report/report.ts';
import { type ApiRoute, JSON_TYPE, json, type Reply } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import { pageRoutes } from '../page/routes.ts';
import { explainRoutes } from './explain-routes.ts';
import { historyRoutes, keptEvidence } from './history-routes.ts';
import { reachRoutes } from './reach-routes.ts';

const ok = (): Reply => ({ type: 'text/plain; charset=utf-8', body: 'ok\n' });

export function createRoutes(sources: Sources): ApiRoute[] {
  const { world, catchUp, metrics, sweeps, assessment, report } = sources;
  let isSendingEvidence = false;

  /** One at a time, since each holds on to a copy of the store until its reader has finished. */
  async function withEvidence(gather: () => object | Promise<object>): Promise<Reply> {
    if (isSendingEvidence)
      throw new HttpError(429, 'Evidence is being sent to someone else; try again in a few seconds.');
    isSendingEvidence = true;
    const done = (): void => {
      isSendingEvidence = false;
    };
    try {
      return { type: JSON_TYPE, body: jsonPieces(await gather()), done };
    } catch (error) {
      done();
      throw error;
    }
  }

  async function runSweep(
    body: string,
    id: string,
    signal: AbortSignal,
  ): Promise<{ swept: Assessment; report: Report }> {
    await catchUp();
    signal.throwIfAborted();
    const situation = world.situation();
    if (situation.settings.paused)
      throw new HttpError(409, "All probing is paused. Set paused: false in whydns's config to sweep.");
    const request = parseSweepRequest(body, situation);
    const running = sweeps.start(request, id, signal);
    if (!running)
      throw new HttpError(429, `${MAX_CONCURRENT_SWEEPS} sweeps are running already; try again in a few seconds.`);
    const swept = await running;
    // What continuous probing already knows of began before the sweep did.
    const known = new Map(assessment().findings.map(({ id, since }) => [id, since]));
    const findings = swept.findings.map((finding) => ({ ...finding, since: known.get(finding.id) ?? finding.since }));
    return { swept, report: buildReport({ ...swept, findings }, request) };
  }

  async function sweep({ body, query, signal }: Parameters<ApiRoute['handle']>[0]): Promise<Reply> {
    const id = plain(query.get('id') ?? '', 64);
    if (query.get('evidence') !== 'true') return json((await runSweep(body, id, signal)).report);
    return withEvidence(async () => {
      const { swept, report } = await runSweep(body, id, signal);
      return { ...report, evidence: saveEvidence(swept.snapshot) };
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
    {
      method: 'GET',
      path: '/api/v1/evidence',
      handle: ({ query }) =>
        query.has('finding')
          ? keptEvidence(sources, query.get('finding') ?? '')
          : withEvidence(() => saveEvidence({ ...assessment().snapshot, now: world.situation().now })),
    },
    { method: 'POST', path: '/api/v1/sweeps', handle: sweep },
    { method: 'GET', path: '/api/v1/sweeps', handle: () => json({ running: sweeps.running() }) },
    ...historyRoutes(sources),
    ...explainRoutes(sources),
    ...reachRoutes(sources),
    ...pageRoutes(sources),
  ];
}
