/** A node's two agents share its address, and each tries at most once a second. */
const GAP_MS = 500;
const AT_ONCE = 32;
/** The longest silent are forgotten first. */
const MAX_SOURCES = 8192;

/** Says whether the address may make one more connection, and counts it if so. */
export type SourceLimit = (address: string) => boolean;

export function createSourceLimit(): SourceLimit {
  const bookedUntilMs = new Map<string, number>();
  return (address) => {
    const nowMs = performance.now();
    const untilMs = Math.max(nowMs, bookedUntilMs.get(address) ?? 0) + GAP_MS;
    if (untilMs - nowMs > AT_ONCE * GAP_MS) return false;
    bookedUntilMs.delete(address);
    for (const [oldest, itsMs] of bookedUntilMs) {
      if (itsMs > nowMs && bookedUntilMs.size < MAX_SOURCES) break;
      bookedUntilMs.delete(oldest);
    }
    bookedUntilMs.set(address, untilMs);
    return true;
  };
}
