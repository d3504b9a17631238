import { ApiError, messageOf, NoAnswerError } from '../../core/api/api-error.ts';
import type { KubeletDial } from '../contracts/cluster.ts';
import type { ApiClient } from './api-client.ts';
import { startControlCall } from './control-call.ts';

/** The kubelet's own words for a container that has no log. */
const CONTAINER_NOT_RUNNING = /container .* is (waiting to start|terminated|not available)/;
/** The API server's error about its call to the kubelet, as against one about etcd, say. */
const DIAL_ERROR = /\/containerLogs\/|error dialing backend|no preferred addresses found|Authorization error \(user=/;

/** Learns whether the API server can reach a node's kubelet, by reading one byte of a pod's log there. */
export async function dialKubelet(
  api: ApiClient,
  namespace: string,
  podName: string,
  timeoutMs: number,
): Promise<KubeletDial> {
  const control = startControlCall(api, namespace, timeoutMs);
  try {
    const path = `/api/v1/namespaces/${namespace}/pods/${encodeURIComponent(podName)}/log?limitBytes=1`;
    const code = await api.stream({ path, timeoutMs }, async (response) => response.statusCode);
    return code === 204 ? { outcome: 'unknown', message: 'the pod has no node yet' } : { outcome: 'answered' };
  } catch (error) {
    if (error instanceof ApiError) return classify(error);
    if (error instanceof NoAnswerError && control.wasAnswered()) return { outcome: 'timeout' };
    return { outcome: 'unknown', message: messageOf(error) };
  } finally {
    control.cancel();
  }
}

function classify({ code, message, details }: ApiError): KubeletDial {
  if (code === 400 && CONTAINER_NOT_RUNNING.test(message)) return { outcome: 'answered' };
  // The API server passes a kubelet's refusal on under this kind. Its own refusals name `pods`, or nothing.
  const kubeletRefused = details?.kind === 'pods/log' && code !== 429;
  return { outcome: kubeletRefused || (code >= 500 && DIAL_ERROR.test(message)) ? 'failed' : 'unknown', message };
}
