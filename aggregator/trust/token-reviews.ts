// Has the API server judge the tokens that its published keys cannot verify. Anyone who can connect can show one.
import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Claims } from './claims.ts';

/** Callers at the address of the pod that they name have a budget of their own, which no one else can use up. */
export const REVIEW_RATES = {
  home: { burst: 50, perSecond: 25 },
  elsewhere: { burst: 10, perSecond: 2 },
};
/** Between two reviews for one pod, in each of those budgets. */
export const POD_GAP_MS = 5000;
export const FRESH_MS = 300_000;
/** Two tokens for each agent of the largest fleet. */
export const MAX_CACHED = 20_000;
/** How long an agent that was admitted before waits for an API server that may be away. */
const RENEWAL_WAIT_MS = 500;
const ERROR_GAP_MS = 30_000;

/** All of it is the caller's own word so far. It only chooses the budget, and limits how long a yes is kept. */
export interface Caller {
  podUid: string;
  from: keyof typeof REVIEW_RATES;
  expiresAt: number;
}

export type Review = Claims | 'rejected' | 'postponed' | 'failed';

export interface TokenReviews {
  /** Whether the API server has accepted this token before. */
  knows(token: string): boolean;
  /** Never rejects. An earlier yes stands until the token expires or the API server says no. */
  review(token: string, caller: Caller): Promise<Review>;
}

/** Says whether a review may be made for that pod now, and counts it if so. */
function createBudget(
  { burst, perSecond }: (typeof REVIEW_RATES)['home'],
  now: () => number,
): (uid: string) => boolean {
  const costMs = 1000 / perSecond;
  // Oldest first. The rate bounds how many fit into one gap.
  const reviewedAt = new Map<string, number>();
  let fullAt = 0;
  return (uid) => {
    const time = now();
    for (const [each, at] of reviewedAt) {
      if (time - at < POD_GAP_MS) break;
      reviewedAt.delete(each);
    }
    const owedMs = Math.max(0, fullAt - time) + costMs;
    if (reviewedAt.has(uid) || owedMs > burst * costMs) return false;
    fullAt = time + owedMs;
    reviewedAt.set(uid, time);
    return true;
  };
}

const digestOf = (token: string): string => hash('sha256', token, 'base64');

export function createTokenReviews(
  ask: (token: string) => Promise<Claims | undefined>,
  onError: (error: unknown) => void,
  // Wall time, as a token's end is, but it never steps back.
  now: () => number = () => performance.timeOrigin + performance.now(),
): TokenReviews {
  const budgets = { home: createBudget(REVIEW_RATES.home, now), elsewhere: createBudget(REVIEW_RATES.elsewhere, now) };
  // Only a yes is kept, so junk cannot push an agent out.
  const accepted = new Map<string, { claims: Claims; at: number }>();
  // The rates and the call's timeout bound this.
  const underWay = new Map<string, Promise<Review>>();
  let erredAt = Number.NEGATIVE_INFINITY;

  async function call(token: string, digest: string): Promise<Review> {
    try {
      const claims = await ask(token);
      accepted.delete(digest);
      if (!claims) return 'rejected';
      const [oldest] = accepted.size >= MAX_CACHED ? accepted.keys() : [];
      if (oldest) accepted.delete(oldest);
      accepted.set(digest, { claims, at: now() });
      return claims;
    } catch (error) {
      if (now() - erredAt >= ERROR_GAP_MS) {
        erredAt = now();
        onError(error);
      }
      return 'failed';
    }
  }

  function renew(token: string, digest: string, { from, podUid }: Caller): Promise<Review> | undefined {
    if (!underWay.has(digest) && budgets[from](podUid)) {
      underWay.set(
        digest,
        call(token, digest).finally(() => underWay.delete(digest)),
      );
    }
    return underWay.get(digest);
  }

  return {
    knows: (token) => accepted.size > 0 && accepted.has(digestOf(token)),
    async review(token, caller) {
      const digest = digestOf(token);
      if (now() >= caller.expiresAt) accepted.delete(digest);
      const earlier = accepted.get(digest);
      if (earlier && now() - earlier.at < FRESH_MS) return earlier.claims;
      const renewal = renew(token, digest, caller);
      if (!earlier) return renewal ?? 'postponed';
      const review = await Promise.race([renewal, sleep(RENEWAL_WAIT_MS, undefined, { ref: false })]);
      return review === undefined || review === 'failed' ? earlier.claims : review;
    },
  };
}
