import { HttpError } from '../../core/api/http-error.ts';
import { distinct } from '../../core/basics/collections.ts';
import { plain } from '../../core/basics/text.ts';
import { list } from '../../core/basics/words.ts';
import { readSince, SINCE_FORMS } from '../../core/history/since.ts';
import { historySince } from '../../core/report/timeline.ts';
import { type ApiRoute, json, type Reply } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import { gzipReply } from './evidence-download.ts';

/** `finding` is a finding's id or code, for its latest occurrence, or ID@SINCE for another. */
export async function keptEvidence({ incidents }: Sources, query: URLSearchParams): Promise<Reply> {
  const asked = query.get('finding') ?? '';
  await incidents.settled();
  const wanted = asked.trim().toLowerCase();
  const all = incidents.replayable();
  const found =
    all.find(({ id, since }) => [id, `${id}@${since}`].some((name) => name.toLowerCase() === wanted)) ??
    all.find(({ id }) => id.startsWith(`${wanted}/`));
  const gzip = found && incidents.evidenceOf(found);
  if (gzip) return gzipReply([gzip], query);
  const others = all.length > 0 ? `It is kept for ${list(distinct(all.map(({ id }) => id)))}.` : 'None is kept yet.';
  throw new HttpError(404, `No evidence is kept for the finding "${plain(asked, 200)}". ${others}`);
}

export function historyRoutes(sources: Sources): ApiRoute[] {
  function handle({ query }: Parameters<ApiRoute['handle']>[0]): Reply {
    const history = { findings: sources.recent(), ...sources.timeline() };
    const since = query.get('since');
    if (since === null) return json(history);
    const sinceMs = readSince(since, sources.assessment().snapshot.now);
    if (sinceMs === undefined) throw new HttpError(400, `must be ${SINCE_FORMS}`, 'since');
    return json(historySince(history, sinceMs));
  }
  return [{ method: 'GET', path: '/api/v1/history', handle }];
}
