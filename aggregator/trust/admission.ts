import { errors, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { z } from 'zod';
import { memoized } from '../../core/basics/collections.ts';
import type { AgentPod, Inventory, Network } from '../../core/cluster/inventory.ts';
import type { Admission } from '../contracts/cluster.ts';

export const TOKEN_AUDIENCE = 'whydns';
export const AGENT_SERVICE_ACCOUNTS: Record<Network, string> = { pod: 'whydns-agent-pod', host: 'whydns-agent-host' };

/** Real tokens are near 1,200 characters. */
const MAX_TOKEN_LENGTH = 16_384;
/** Between our clock and the API server's. */
const CLOCK_TOLERANCE_S = 60;
const REMEMBERED_MS = 5000;
const MAX_REMEMBERED = 1000;
/** All that an API server signs with. */
const ALGORITHMS = ['RS256', 'ES256', 'ES384', 'ES512'];

const claimsSchema = z.object({
  namespace: z.string(),
  serviceaccount: z.object({ name: z.string() }),
  pod: z.object({ name: z.string(), uid: z.string() }),
  // Since Kubernetes 1.30.
  node: z.object({ name: z.string() }).optional(),
});
type Claims = z.infer<typeof claimsSchema>;

export interface AdmissionOptions {
  /** The cluster's signing keys: `createSigningKeys`, or jose's `createLocalJWKSet` for a fixed set. */
  signingKeys: JWTVerifyGetKey;
  inventory(): Inventory;
}

/** Decides whom a projected service-account token speaks for. Never rejects, and never quotes a token. */
export function createAdmission({ signingKeys, inventory }: AdmissionOptions): (token: string) => Promise<Admission> {
  // An agent shows its token twice in a row: to check the route, and to open its stream.
  const shownOnce = new Map<string, { claims: Claims; until: number }>();
  function remember(token: string, claims: Claims, expiresAt: number): void {
    const [oldest] = shownOnce.size >= MAX_REMEMBERED ? shownOnce.keys() : [];
    if (oldest) shownOnce.delete(oldest);
    shownOnce.set(token, { claims, until: Math.min(expiresAt, Date.now() + REMEMBERED_MS) });
  }

  return async (token) => {
    if (token === '') return refuse('no token was sent');
    if (token.length > MAX_TOKEN_LENGTH) return refuse(`the token is longer than ${MAX_TOKEN_LENGTH} characters`);
    const known = shownOnce.get(token);
    shownOnce.delete(token);
    if (known && Date.now() < known.until) return identify(known.claims, inventory());
    try {
      const { payload } = await jwtVerify(token, signingKeys, {
        audience: TOKEN_AUDIENCE,
        algorithms: ALGORITHMS,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_TOLERANCE_S,
      });
      const claims = claimsSchema.safeParse(payload['kubernetes.io']);
      if (!claims.success) return refuse('the token is not bound to a pod');
      const admission = identify(claims.data, inventory());
      if ('identity' in admission) remember(token, claims.data, (payload.exp ?? 0) * 1000);
      return admission;
    } catch (error) {
      return explain(error);
    }
  };
}

const byUid = memoized((pods: AgentPod[]) => new Map(pods.map((pod) => [pod.uid, pod])));

function identify(claims: Claims, inventory: Inventory): Admission {
  const network = (['pod', 'host'] as const).find((it) => AGENT_SERVICE_ACCOUNTS[it] === claims.serviceaccount.name);
  if (!network || claims.namespace !== inventory.namespace) {
    return refuse(`the service account ${claims.namespace}/${claims.serviceaccount.name} is not an agent's`);
  }
  const { name: podName, uid: podUid } = claims.pod;
  const pod = byUid(inventory.agentPods).get(podUid);
  if (pod && pod.network !== network) return refuse(`the pod ${podName} runs under the other agent's service account`);
  // A deleted pod's token stays valid until it expires, so its own word counts only while we cannot see pods.
  const blind = inventory.staleSince !== undefined || inventory.gaps.some((gap) => gap.resource === 'agent pods');
  const node = pod?.node || (blind ? claims.node?.name : undefined);
  if (!node) return { refusal: `the pod ${podName} is not a known agent`, retry: true };
  return { identity: { node, network, podName, podUid } };
}

/** In our own words, since a library's message may quote its input. */
function explain(error: unknown): Admission {
  if (error instanceof errors.JWKSNoMatchingKey)
    return { refusal: "the token's signing key is not known", retry: true };
  if (error instanceof errors.JWTExpired) return refuse('the token has expired');
  if (error instanceof errors.JWSSignatureVerificationFailed) return refuse("the token's signature is wrong");
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.claim === 'aud') return refuse(`the token is not for the audience ${TOKEN_AUDIENCE}`);
    if (error.claim === 'nbf') return { refusal: "the token is not valid yet by the aggregator's clock", retry: true };
  }
  return refuse('the token is not a service-account token');
}

function refuse(refusal: string): Admission {
  return { refusal, retry: false };
}
