import { HttpError } from '../http/http-error.ts';
import { json, type Reply, type Route } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import { explain } from './explain.ts';
import { parseExplainRequest } from './request.ts';

export const MAX_CONCURRENT_EXPLAINS = 4;

export function explainRoutes({ world, catchUp, report }: Sources): Route[] {
  let running = 0;

  async function handle({ body }: Parameters<Route['handle']>[0]): Promise<Reply> {
    const request = parseExplainRequest(body);
    await catchUp();
    if (world.situation().settings.paused)
      throw new HttpError(409, "All probing is paused. Set paused: false in whydns's config to explain a name.");
    if (running >= MAX_CONCURRENT_EXPLAINS)
      throw new HttpError(429, `${running} names are being explained already; try again in a few seconds.`);
    running++;
    try {
      return json(await explain(request, world, () => report().findings));
    } finally {
      running--;
    }
  }

  return [{ method: 'POST', path: '/api/v1/explain', handle }];
}
