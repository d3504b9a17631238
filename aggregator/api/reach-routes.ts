import { once } from 'node:events';
import { HttpError } from '../../core/api/http-error.ts';
import { judge } from '../../core/reach/judge.ts';
import { measure } from '../../core/reach/measure/measure.ts';
import { parseReachRequest } from '../../core/reach/request.ts';
import { buildReport, type Finding } from '../../core/report/report.ts';
import { type ApiRoute, json, type Reply } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import { untilAborted } from './until-aborted.ts';

export const MAX_CONCURRENT_REACHES = 4;
/** Ample for people and their scripts, while a scan of one address's ports would take 18 hours. */
export const PORTS_AT_ONCE = 60;
const MS_PER_PORT = 1000;
/** In timeouts: 8.4 s at the default. A sweep is told to end a little earlier, so that its findings still count. */
const DEADLINE = 4.2;
const SWEEP_DEADLINE = 4;

export function reachRoutes({ world, catchUp, report, sweeps }: Sources): ApiRoute[] {
  let running = 0;
  /** When the ports that were asked for so far will have been paid for. */
  let paidAt = 0;

  function admit(ports: number): void {
    const { settings, now } = world.situation();
    if (settings.paused)
      throw new HttpError(409, "All probing is paused. Set paused: false in whydns's config to try a path.");
    if (running >= MAX_CONCURRENT_REACHES)
      throw new HttpError(429, `${running} paths are being tried already; try again in a few seconds.`);
    const due = Math.max(paidAt, now) + ports * MS_PER_PORT;
    if (due - now > PORTS_AT_ONCE * MS_PER_PORT)
      throw new HttpError(429, 'Too many paths were tried in the last minute; try again in a few seconds.');
    paidAt = due;
  }

  async function handle({ body, signal }: Parameters<ApiRoute['handle']>[0]): Promise<Reply> {
    const request = parseReachRequest(body);
    await catchUp();
    signal.throwIfAborted();
    admit(1 + request.otherPorts.length);
    const { now: startedAt, settings } = world.situation();
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, DEADLINE * settings.timeoutMs);
    signal.addEventListener('abort', end);
    const ended = once(ending.signal, 'abort').then((): Finding[] => []);

    async function sweep(node: string): Promise<Finding[]> {
      if (ending.signal.aborted) return [];
      const left = SWEEP_DEADLINE - (world.situation().now - startedAt) / settings.timeoutMs;
      const swept = sweeps.start({ nodes: [node], names: [], namespaces: [] }, 'reach', ending.signal, left);
      return swept
        ? Promise.race([
            swept.then(
              (each) => buildReport(each).findings,
              () => [],
            ),
            ended,
          ])
        : [];
    }

    running++;
    try {
      const findings = { open: () => report().findings, sweep };
      return json(judge(await measure(request, untilAborted(world, ending.signal), findings)));
    } finally {
      running--;
      clearTimeout(timer);
      end();
    }
  }

  return [{ method: 'POST', path: '/api/v1/reach', handle }];
}
