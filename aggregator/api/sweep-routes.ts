import { HttpError } from '../../core/api/http-error.ts';
import { parseSweepRequest } from '../../core/api/sweep-request.ts';
import { plain } from '../../core/basics/text.ts';
import { duration } from '../../core/basics/words.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { MAX_CONCURRENT_SWEEPS } from '../../core/loop/sweeps.ts';
import type { SweepRequest } from '../../core/plan/focus.ts';
import { withCompleteness } from '../../core/report/partial.ts';
import { buildReport, type Report } from '../../core/report/report.ts';
import { type ApiRoute, json, type Reply } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import type { DetachedSweeps } from './detached-sweeps.ts';
import type { SendEvidence } from './evidence-download.ts';

type Call = Parameters<ApiRoute['handle']>[0];
type Result = { swept: Assessment; report: Report };

export const sweepIdOf = (query: URLSearchParams, name = 'id'): string => plain(query.get(name) ?? '', 64);

export function sweepRoutes(sources: Sources, detached: DetachedSweeps, sendEvidence: SendEvidence): ApiRoute[] {
  const { world, catchUp, sweeps, assessment } = sources;

  async function readRequest({ body, signal }: Call): Promise<SweepRequest> {
    await catchUp();
    signal.throwIfAborted();
    const situation = world.situation();
    if (situation.settings.paused)
      throw new HttpError(409, "All probing is paused. Set paused: false in whydns's config to sweep.");
    return parseSweepRequest(body, situation);
  }

  function whyBusy({ complete }: SweepRequest): string {
    const other = complete && sweeps.running().find(({ stage }) => stage);
    if (!other) return `${MAX_CONCURRENT_SWEEPS} sweeps are running already; try again in a few seconds.`;
    const left = duration(1000 * (other.secondsLeft ?? 1));
    return `A complete sweep has been running since ${other.startedAt}, and has about ${left} left. Only one runs at a time; an ordinary sweep can run beside it.`;
  }

  function start(request: SweepRequest, id: string, signal: AbortSignal): Promise<Result> {
    const running = sweeps.start(request, id, signal);
    if (!running) throw new HttpError(429, whyBusy(request));
    return running.then((swept) => {
      // What continuous probing already knows of began before the sweep did.
      const known = new Map(assessment().findings.map(({ id, since }) => [id, since]));
      const findings = swept.findings.map((finding) => ({ ...finding, since: known.get(finding.id) ?? finding.since }));
      const report = buildReport({ ...swept, findings }, request);
      return { swept, report: request.complete ? withCompleteness(report) : report };
    });
  }

  async function sweep(call: Call): Promise<Reply> {
    const { query, signal } = call;
    const id = sweepIdOf(query);
    const wantsEvidence = query.get('evidence') === 'true';
    const request = await readRequest(call);
    if (query.get('wait') === 'false') {
      if (!request.complete) throw new HttpError(400, 'can be false only for a complete sweep', 'wait');
      if (!id) throw new HttpError(400, 'is needed to ask for the result later', 'id');
      detached.add(id, (unwatched) =>
        start(request, id, unwatched).then((result) => (wantsEvidence ? result : { report: result.report })),
      );
      return json({ running: sweeps.running() });
    }
    if (!wantsEvidence) return json((await start(request, id, signal)).report);
    if (request.complete)
      throw new HttpError(400, 'of a complete sweep needs wait=false, or it would hold up all downloads', 'evidence');
    return sendEvidence(query, async () => {
      const { swept, report } = await start(request, id, signal);
      return { assessment: swept, wrap: (evidence) => ({ ...report, evidence }) };
    });
  }

  function progress({ query }: Call): Reply {
    const state = query.has('id') ? detached.ask(sweepIdOf(query)) : undefined;
    return json({ running: sweeps.running(), report: typeof state === 'object' ? state.report : undefined });
  }

  function stop(call: Call): Reply {
    const id = sweepIdOf(call.query);
    if (!sweeps.stop(id) && !detached.ask(id)) throw new HttpError(404, 'is that of no complete sweep', 'id');
    return progress(call);
  }

  return [
    { method: 'POST', path: '/api/v1/sweeps', handle: sweep },
    { method: 'GET', path: '/api/v1/sweeps', handle: progress },
    { method: 'POST', path: '/api/v1/sweeps/stop', handle: stop },
  ];
}
