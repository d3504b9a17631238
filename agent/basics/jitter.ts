/** A random time between two shares of `ms`, so that agents which started together drift apart. */
export function jitter(ms: number, leastShare: number, mostShare: number): number {
  return ms * (leastShare + Math.random() * (mostShare - leastShare));
}
