// How much each caller may ask of the aggregator. It outlasts streams, so that reconnecting gains nothing.

export interface Rate {
  burst: number;
  perSecond: number;
}

export const RATES = {
  // An agent sends at most one report every 20 ms.
  messages: { burst: 2000, perSecond: 200 },
  // Twice what an agent's outbox holds after a stall.
  bytes: { burst: 4 << 20, perSecond: 256 << 10 },
  // Each one costs a new plan. Even a flapping route takes 5 s to be given up.
  streams: { burst: 40, perSecond: 0.2 },
  // So does each change of facts.
  facts: { burst: 5, perSecond: 1 / 30 },
  // These four count only connections that open no stream. One address can be a relay's, with thousands behind it.
  handshakes: { burst: 128, perSecond: 1 },
  // Shared by the known addresses that have used up their own. A few agents that keep failing do that to a relay's.
  spareHandshakes: { burst: 64, perSecond: 50 },
  strangerHandshakes: { burst: 16, perSecond: 1 },
  // About a tenth of a core.
  allStrangersHandshakes: { burst: 256, perSecond: 50 },
} satisfies Record<string, Rate>;

// Twice the largest fleet, whose buckets would otherwise be dropped and made again for every report.
const TIDY_FROM_AGENTS = 20_000;

export type Allowed = keyof typeof RATES;

export interface Allowances {
  /** False, and nothing is taken, where the agent has less than that left. */
  take(agent: string, what: Allowed, amount?: number): boolean;
  refund(agent: string, what: Allowed, amount: number): void;
  exhaust(agent: string, what: Allowed): void;
}

/** A bucket is kept as the time at which it is full again, so a full one need not be kept at all. */
export function createAllowances(now: () => number): Allowances {
  const fullAt = new Map<string, Partial<Record<Allowed, number>>>();
  let tidyAtSize = TIDY_FROM_AGENTS;

  function bucketsOf(agent: string): Partial<Record<Allowed, number>> {
    const known = fullAt.get(agent);
    if (known) return known;
    if (fullAt.size >= tidyAtSize) {
      for (const [id, buckets] of fullAt) if (Math.max(...Object.values(buckets)) <= now()) fullAt.delete(id);
      tidyAtSize = Math.max(TIDY_FROM_AGENTS, 2 * fullAt.size);
    }
    const fresh = {};
    fullAt.set(agent, fresh);
    return fresh;
  }

  const refillMs = (what: Allowed, amount: number): number => (1000 * amount) / RATES[what].perSecond;

  return {
    take(agent, what, amount = 1) {
      const buckets = bucketsOf(agent);
      const time = now();
      const owedMs = Math.max(0, (buckets[what] ?? time) - time) + refillMs(what, amount);
      if (owedMs > refillMs(what, RATES[what].burst)) return false;
      buckets[what] = time + owedMs;
      return true;
    },
    refund(agent, what, amount) {
      const buckets = bucketsOf(agent);
      buckets[what] = (buckets[what] ?? 0) - refillMs(what, amount);
    },
    exhaust(agent, what) {
      bucketsOf(agent)[what] = now() + refillMs(what, RATES[what].burst);
    },
  };
}
