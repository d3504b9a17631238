import { HttpError } from '../../core/api/http-error.ts';
import { explain } from '../../core/explain/explain.ts';
import { parseExplainRequest } from '../../core/explain/request.ts';
import { type ApiRoute, json, type Reply } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import { untilAborted } from './until-aborted.ts';

export const MAX_CONCURRENT_EXPLAINS = 4;

export function explainRoutes({ world, catchUp, report }: Sources): ApiRoute[] {
  let running = 0;

  async function handle({ body, signal }: Parameters<ApiRoute['handle']>[0]): Promise<Reply> {
    const request = parseExplainRequest(body);
    await catchUp();
    signal.throwIfAborted();
    if (world.situation().settings.paused)
      throw new HttpError(409, "All probing is paused. Set paused: false in whydns's config to explain a name.");
    if (running >= MAX_CONCURRENT_EXPLAINS)
      throw new HttpError(429, `${running} names are being explained already; try again in a few seconds.`);
    running++;
    try {
      return json(await explain(request, untilAborted(world, signal), () => report().findings));
    } finally {
      running--;
    }
  }

  return [{ method: 'POST', path: '/api/v1/explain', handle }];
}
