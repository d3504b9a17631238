import { ApiError, NoAnswerError } from '../../core/api/api-error.ts';
import type { PodDial } from '../contracts/cluster.ts';
import type { ApiClient } from './api-client.ts';
import { startControlCall } from './control-call.ts';

/** The proxy begins every error of its own connection with these words. */
const PROXY_ERROR = /error trying to reach service/i;
/** Our agent listens on that port, and does not speak TLS. */
const NO_TLS = /HTTP response to HTTPS client|does not look like a TLS handshake/;
/** Konnectivity has no tunnel into the cluster, or a managed control plane will not dial the pods' range. */
const NO_WAY_IN = /No agent available|Address is not allowed/;
const NO_ROUTE = /^(connect: )?(no route to host|network is unreachable|connection timed out|i\/o timeout)/;

/**
 * Learns whether the API server can reach a port of one of our pods, by asking its proxy to connect there. It asks for
 * HTTPS, as a webhook is called, so that the API server's own proxy settings apply alike.
 */
export async function dialPod(
  api: ApiClient,
  namespace: string,
  podName: string,
  port: number,
  timeoutMs: number,
): Promise<PodDial> {
  const control = startControlCall(api, namespace, timeoutMs);
  try {
    const path = `/api/v1/namespaces/${namespace}/pods/https:${encodeURIComponent(podName)}:${port}/proxy/`;
    await api.stream({ path, timeoutMs }, async () => undefined);
    return { outcome: 'open' };
  } catch (error) {
    if (error instanceof ApiError) return classify(error, port);
    // The API server waits far longer for a handshake than we do, so a dropped packet shows as no answer at all.
    return { outcome: error instanceof NoAnswerError && control.wasAnswered() ? 'silent' : 'unknown' };
  } finally {
    control.cancel();
  }
}

function classify({ code, message }: ApiError, port: number): PodDial {
  if (code === 403) return { outcome: 'inconclusive', message };
  if (!PROXY_ERROR.test(message)) return { outcome: 'unknown' };
  // A tunnel or a proxy on the way may refuse too, so only what is said of the pod's own port counts.
  const ofPort = message.split(`:${port}: `)[1] ?? '';
  if (ofPort.startsWith('connect: connection refused') || NO_TLS.test(message)) return { outcome: 'open' };
  return { outcome: NO_ROUTE.test(ofPort) || NO_WAY_IN.test(message) ? 'unreachable' : 'inconclusive', message };
}
