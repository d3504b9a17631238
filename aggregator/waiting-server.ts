// Holds the HTTP port until the cluster is reached, so that the kubelet does not restart us for the API's fault.

import { HttpError } from '../core/api/http-error.ts';
import { noCoverage } from '../core/report/coverage.ts';
import type { Report } from '../core/report/report.ts';
import { VERSION } from '../proto/version.ts';
import { type ApiRoute, type HttpOptions, json, startHttpServer } from './http/server.ts';

const REASON = 'The aggregator is starting, and has not been able to use the Kubernetes API yet. Its log says why.';

function unknownReport(): Report {
  return {
    generatedAt: new Date().toISOString(),
    version: VERSION,
    source: 'continuous',
    status: 'unknown',
    doubts: [REASON],
    agents: { expected: 0, reporting: 0 },
    findings: [],
    notChecked: [{ check: 'the cluster', reason: REASON, nodes: [], names: [] }],
    coverage: noCoverage(),
  };
}

function unavailable(): never {
  throw new HttpError(503, REASON);
}

// The token is in the Secret that cannot be read yet. These hold nothing from the cluster, so all are open.
const ROUTES: ApiRoute[] = [
  { method: 'GET', path: '/healthz', handle: () => ({ type: 'text/plain; charset=utf-8', body: 'ok\n' }) },
  { method: 'GET', path: '/api/v1/report', handle: () => json(unknownReport()) },
  { method: 'POST', path: '/api/v1/sweeps', handle: unavailable },
  ...['/', '/readyz', '/metrics', '/api/v1/history', '/api/v1/evidence'].map(
    (path): ApiRoute => ({ method: 'GET', path, handle: unavailable }),
  ),
];

export function startWaitingServer(
  options: Pick<HttpOptions, 'log' | 'address' | 'port'>,
): ReturnType<typeof startHttpServer> {
  const routes = ROUTES.map((route) => ({ ...route, open: true }));
  // No request can offer the empty token.
  return startHttpServer({ ...options, routes, apiToken: () => '', trustsLoopback: false });
}
