/** 50 requests a second, after a burst of 50. The aggregator paces hosts well below this. */
const GAP_MS = 20;
const BURST_MS = 49 * GAP_MS;
/** Bounds the queue of each address. */
const MAX_WAIT_MS = 5000;
const MAX_ADDRESSES = 4096;

/** Books one request to the address, and says how many ms it must wait. Undefined where too many wait already. */
export type RateLimit = (address: string) => number | undefined;

export function createRateLimit(): RateLimit {
  const bookedUntilMs = new Map<string, number>();
  return (address) => {
    const nowMs = performance.now();
    const turnMs = Math.max(nowMs, bookedUntilMs.get(address) ?? 0);
    const waitMs = Math.max(0, turnMs - BURST_MS - nowMs);
    if (waitMs > MAX_WAIT_MS) return undefined;
    bookedUntilMs.delete(address);
    bookedUntilMs.set(address, turnMs + GAP_MS);
    const [oldest] = bookedUntilMs.keys();
    if (oldest !== undefined && bookedUntilMs.size > MAX_ADDRESSES) bookedUntilMs.delete(oldest);
    return waitMs;
  };
}
