import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { decodeJwt, decodeProtectedHeader, errors, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { memoized } from '../../core/basics/collections.ts';
import type { AgentPod, Inventory, Network, NodeInfo } from '../../core/cluster/inventory.ts';
import { ownsAddress } from '../../core/topology/topology.ts';
import type { Admission, Cluster } from '../contracts/cluster.ts';
import { type Claims, claimsSchema, TOKEN_AUDIENCE } from './claims.ts';
import type { TokenReviews } from './token-reviews.ts';

export const AGENT_SERVICE_ACCOUNTS: Record<Network, string> = { pod: 'whydns-agent-pod', host: 'whydns-agent-host' };

/** Real tokens are near 1,200 characters. */
const MAX_TOKEN_LENGTH = 16_384;
/** Between our clock and the API server's. */
const CLOCK_TOLERANCE_S = 60;
const REMEMBERED_MS = 5000;
const MAX_REMEMBERED = 1000;
/** All that an API server signs with. */
const ALGORITHMS = ['RS256', 'ES256', 'ES384', 'ES512'];

const EXPIRED = 'the token has expired';
const UNBOUND = 'the token is not bound to a pod';
const WRONG_AUDIENCE = `the token is not for the audience ${TOKEN_AUDIENCE}`;
const UNKNOWN_KEY = "the token's signing key is not known";
const UNREVIEWED = {
  rejected: 'the API server does not accept the token',
  postponed: 'the token must wait its turn for a review',
  failed: 'the API server could not be asked about the token',
};

export interface AdmissionOptions {
  /** The cluster's signing keys: `createSigningKeys`, or jose's `createLocalJWKSet` for a fixed set. */
  signingKeys: JWTVerifyGetKey;
  /** For the tokens whose key is not among those. */
  reviews?: TokenReviews;
  inventory(): Inventory;
}

/** Decides whom a projected service-account token speaks for. Never rejects, and never quotes a token. */
export function createAdmission({ signingKeys, reviews, inventory }: AdmissionOptions): Cluster['admit'] {
  // An agent shows its token twice in a row: to check the route, and to open its stream.
  const shownOnce = new Map<string, { claims: Claims; until: number }>();
  function remember(token: string, claims: Claims, expiresAt: number): void {
    const [oldest] = shownOnce.size >= MAX_REMEMBERED ? shownOnce.keys() : [];
    if (oldest) shownOnce.delete(oldest);
    shownOnce.set(token, { claims, until: Math.min(expiresAt, Date.now() + REMEMBERED_MS) });
  }

  /** A token is worth a call only if it would be admitted, were it genuine. */
  async function byReview(token: string, address: string, { review }: TokenReviews): Promise<Admission> {
    const { aud = [], exp = 0, 'kubernetes.io': said } = decodeJwt(token);
    const expiresAt = (exp + CLOCK_TOLERANCE_S) * 1000;
    if (![aud].flat().includes(TOKEN_AUDIENCE)) return refuse(WRONG_AUDIENCE);
    if (!(Date.now() < expiresAt)) return refuse(EXPIRED);
    const claimed = claimsSchema.safeParse(said);
    if (!claimed.success) return refuse(UNBOUND);
    const ifGenuine = identify(claimed.data, inventory());
    if (!('identity' in ifGenuine)) return ifGenuine;
    const { podUid } = ifGenuine.identity;
    const from = isAtHome(podUid, address, inventory()) ? 'home' : 'elsewhere';
    const answer = await review(token, { podUid, from, expiresAt });
    if (typeof answer !== 'string') return identify(answer, inventory());
    // Even a no may change, as when only some API servers have a new key so far.
    return { refusal: `${UNKNOWN_KEY}, and ${UNREVIEWED[answer]}`, retry: true };
  }

  async function byKeys(token: string): Promise<Admission> {
    const findKey: JWTVerifyGetKey = async (header, input) => {
      try {
        return await signingKeys(header, input);
      } catch {
        // A key that is ambiguous or unusable is as good as none.
        throw new errors.JWKSNoMatchingKey();
      }
    };
    const { payload } = await jwtVerify(token, findKey, {
      audience: TOKEN_AUDIENCE,
      algorithms: ALGORITHMS,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_S,
    });
    const claims = claimsSchema.safeParse(payload['kubernetes.io']);
    if (!claims.success) return refuse(UNBOUND);
    const admission = identify(claims.data, inventory());
    if ('identity' in admission) remember(token, claims.data, (payload.exp ?? 0) * 1000);
    return admission;
  }

  return async (token, address = '') => {
    if (token === '') return refuse('no token was sent');
    if (token.length > MAX_TOKEN_LENGTH) return refuse(`the token is longer than ${MAX_TOKEN_LENGTH} characters`);
    const known = shownOnce.get(token);
    shownOnce.delete(token);
    if (known && Date.now() < known.until) return identify(known.claims, inventory());
    // Looking for its key again would wait for an API server that may be away.
    if (reviews?.knows(token)) return byReview(token, address, reviews).catch(explain);
    return byKeys(token)
      .catch((error) => (reviews && lacksKey(error, token) ? byReview(token, address, reviews) : explain(error)))
      .catch(explain);
  };
}

/** A token that names no key is tried against the only one, which need not be its own. */
function lacksKey(error: unknown, token: string): boolean {
  if (error instanceof errors.JWSSignatureVerificationFailed) return decodeProtectedHeader(token).kid === undefined;
  return error instanceof errors.JWKSNoMatchingKey;
}

/** The node's addresses count too, since a pod's traffic may be masqueraded or pass its own node's relay. */
function isAtHome(podUid: string, address: string, { agentPods, nodes }: Inventory): boolean {
  const pod = byUid(agentPods).get(podUid);
  if (!pod || !isIP(address)) return false;
  const source = ipaddr.process(address).toString();
  const node = byName(nodes).get(pod.node);
  return pod.addresses.includes(source) || (node !== undefined && ownsAddress(node, source));
}

const byName = memoized((nodes: NodeInfo[]) => new Map(nodes.map((node) => [node.name, node])));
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
  if (error instanceof errors.JWKSNoMatchingKey) return { refusal: UNKNOWN_KEY, retry: true };
  if (error instanceof errors.JWTExpired) return refuse(EXPIRED);
  if (error instanceof errors.JWSSignatureVerificationFailed) return refuse("the token's signature is wrong");
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.claim === 'aud') return refuse(WRONG_AUDIENCE);
    if (error.claim === 'nbf') return { refusal: "the token is not valid yet by the aggregator's clock", retry: true };
  }
  return refuse('the token is not a service-account token');
}

function refuse(refusal: string): Admission {
  return { refusal, retry: false };
}
