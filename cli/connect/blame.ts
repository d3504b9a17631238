// Every channel runs through the API server, so a call that fails need not be the aggregator's fault.
import { ApiError, statusCode } from '../../core/api/api-error.ts';
import type { Kube } from '../kube/api.ts';
import { Refusal, reasonOf } from '../kube/exchange.ts';

const CHECK_TIMEOUT_MS = 3000;
const BROKEN_CONNECTION = /^(ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH)$/;

/** Why the API server does not answer just now, if it does not. A refusal is an answer, but a load balancer's 502 is none. */
export function whyApiIsAway(kube: Kube, signal?: AbortSignal): Promise<string | undefined> {
  return kube.json({ path: '/version', timeoutMs: CHECK_TIMEOUT_MS, signal }).then(
    () => undefined,
    (error) => (error instanceof ApiError && error.code < 500 ? undefined : reasonOf(error)),
  );
}

/** Names the part that failed a call, given that the API server answers now. */
export function blame(kube: Kube, error: unknown): string {
  if (BROKEN_CONNECTION.test((error as NodeJS.ErrnoException).code ?? '')) {
    return `The connection to the Kubernetes API at ${kube.host} broke, as it does when the API server restarts. It answers now, so try again.`;
  }
  if (!(error instanceof Refusal) && [401, 403, 429].includes(statusCode(error) ?? 0))
    return `The Kubernetes API at ${kube.host} refused to pass the request on.`;
  return 'The aggregator did not answer.';
}
