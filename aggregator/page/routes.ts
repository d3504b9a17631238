import { loadRunbooks } from '../../runtime/runbooks.ts';
import { type ApiRoute, json, type Reply } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import { inSlices } from '../scheduling/slices.ts';
import { viewHosts } from './hosts.ts';
import { viewNetwork } from './network.ts';
import { buildShell } from './shell.ts';

const searchOf = (query: URLSearchParams): string => (query.get('q') ?? '').trim().toLowerCase();

function viewRunbooks(wanted: string | null): object {
  const all = loadRunbooks();
  return {
    runbooks:
      wanted === null ? all.map(({ code, summary }) => ({ code, summary })) : all.filter(({ code }) => code === wanted),
  };
}

export function pageRoutes({ assessment }: Sources): ApiRoute[] {
  let built: Reply | undefined;
  // On first use, since from source this runs the compiler.
  const shell = (): Reply => {
    built ??= buildShell();
    return built;
  };
  return [
    // A browser cannot send the token with a navigation. So it gets the same empty page with its 401, and that asks.
    { method: 'GET', path: '/', handle: shell, refusal: shell },
    {
      method: 'GET',
      path: '/api/v1/network',
      handle: async ({ query }) => json(await inSlices(viewNetwork(assessment(), searchOf(query)))),
    },
    { method: 'GET', path: '/api/v1/hosts', handle: ({ query }) => json(viewHosts(assessment(), searchOf(query))) },
    { method: 'GET', path: '/api/v1/runbooks', handle: ({ query }) => json(viewRunbooks(query.get('code'))) },
  ];
}
