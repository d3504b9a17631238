import type { Route } from '../http/server.ts';
import type { Sources } from '../http/sources.ts';

export function explainRoutes(_sources: Sources): Route[] {
  return [];
}
