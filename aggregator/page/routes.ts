import type { Route } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';

export function pageRoutes(_sources: Sources): Route[] {
  return [];
}
