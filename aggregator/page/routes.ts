import { json, type Route } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';
import { viewHosts } from './hosts.ts';
import { viewNetwork } from './network.ts';

const searchOf = (query: URLSearchParams): string => (query.get('q') ?? '').trim().toLowerCase();

export function pageRoutes({ assessment }: Sources): Route[] {
  return [
    { method: 'GET', path: '/api/v1/network', handle: ({ query }) => json(viewNetwork(assessment(), searchOf(query))) },
    { method: 'GET', path: '/api/v1/hosts', handle: ({ query }) => json(viewHosts(assessment(), searchOf(query))) },
  ];
}
