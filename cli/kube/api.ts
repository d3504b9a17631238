import type { RequestOptions } from 'node:https';
import { ApiError } from '../../core/api/api-error.ts';
import { VERSION } from '../../proto/version.ts';
import { CliError } from '../terminal/exit.ts';
import { type Call, exchange, reasonOf, within } from './exchange.ts';
import type { ClusterOptions } from './options.ts';

const DEFAULT_TIMEOUT_MS = 8000;

/** The Kubernetes API, on the caller's credentials. */
export interface Kube {
  /** Where whydns is installed. */
  namespace: string;
  /** For messages. It names the proxy too, if there is one. */
  host: string;
  request: RequestOptions;
  urlOf(path: string): URL;
  /** `--request-timeout` if it was given, or else `usualMs`. */
  patience(usualMs: number): number;
  /** Rejects with ApiError where the API server refused; `explainApiError` words any rejection. */
  json<T>(call: Call): Promise<T>;
}

export async function connectToKube(options: ClusterOptions): Promise<Kube> {
  // Loaded late, so that commands that need no cluster start fast.
  const { loadAccess } = await import('./kubeconfig.ts');
  const access = await loadAccess(options);
  const request = { ...access.request, headers: { ...access.request.headers, 'user-agent': `whydns/${VERSION}` } };
  const { proxy } = access;
  // Rancher and others serve the API under a path.
  const urlOf = (path: string): URL => new URL(access.server.href.replace(/\/$/, '') + path);
  const patience = (usualMs: number): number => options.requestTimeout ?? usualMs;
  return {
    namespace: options.whydnsNamespace,
    host: access.server.host + (proxy ? ` (through the proxy ${proxy.url.host}, from ${proxy.source})` : ''),
    request,
    urlOf,
    patience,
    json: (call) =>
      within(patience(call.timeoutMs ?? DEFAULT_TIMEOUT_MS), call.signal, (signal) =>
        exchange(urlOf(call.path), request, { ...call, signal }),
      ),
  };
}

/** `doing` completes "Cannot …", as in "read the pod shop/web". */
export function explainApiError(kube: Kube, doing: string, error: unknown): CliError {
  if (!(error instanceof ApiError)) {
    return new CliError(
      `Cannot reach the Kubernetes API at ${kube.host}: ${reasonOf(error)}`,
      'To check a name without a cluster: whydns check NAME',
    );
  }
  if (error.code === 401)
    return new CliError(`The Kubernetes API at ${kube.host} rejects your credentials. Log in again.`);
  return new CliError(`Cannot ${doing}: ${error.message}`);
}
