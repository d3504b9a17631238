import { statusCode } from '../../core/api/api-error.ts';
import type { ApiClient } from './api-client.ts';
import { SERVICE_NAME } from './directory.ts';

export interface ControlCall {
  wasAnswered(): boolean;
  cancel(): void;
}

/**
 * Silence blames a node or a port only if the API server answers something else meanwhile. The call is made halfway
 * through the timeout, so a dial that ends quickly costs no second request.
 */
export function startControlCall(api: ApiClient, namespace: string, timeoutMs: number): ControlCall {
  let answered = false;
  const timer = setTimeout(async () => {
    const path = `/api/v1/namespaces/${namespace}/services/${SERVICE_NAME}`;
    answered = await api.json({ path, timeoutMs: timeoutMs / 2 }).then(
      () => true,
      (error) => statusCode(error) === 404,
    );
  }, timeoutMs / 2);
  return { wasAnswered: () => answered, cancel: () => clearTimeout(timer) };
}
