import type { V1TokenReview } from '@kubernetes/client-node';
import { type Claims, TOKEN_AUDIENCE } from '../trust/claims.ts';
import type { ApiClient } from './api-client.ts';

const TIMEOUT_MS = 3000;

/** Whom the API server takes the token for. Undefined if it is not a pod's token for our audience. */
export async function reviewToken(api: ApiClient, token: string): Promise<Claims | undefined> {
  const { status } = await api.json<V1TokenReview>({
    path: '/apis/authentication.k8s.io/v1/tokenreviews',
    method: 'POST',
    body: { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenReview', spec: { token, audiences: [TOKEN_AUDIENCE] } },
    timeoutMs: TIMEOUT_MS,
  });
  // An authenticator that knows no audiences also says "authenticated", to a token that was meant for the API server.
  if (status?.authenticated !== true || !status.audiences?.includes(TOKEN_AUDIENCE)) return undefined;
  const [, namespace, account] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(status.user?.username ?? '') ?? [];
  const [name, uid, node] = ['pod-name', 'pod-uid', 'node-name'].map(
    (key) => status.user?.extra?.[`authentication.kubernetes.io/${key}`]?.[0],
  );
  if (!namespace || !account || !name || !uid) return undefined;
  return { namespace, serviceaccount: { name: account }, pod: { name, uid }, node: node ? { name: node } : undefined };
}
