/** Far more peers than a plan gives one agent. The longest silent are forgotten first. */
const MAX_SENDERS = 256;

/** When each peer's last UDP echo came in, which shows the direction in which a path is broken. */
export interface Arrivals {
  record(sender: string, address: string): void;
  agoMs(sender: string, address: string): number | undefined;
}

// A dual-stack socket shows IPv4 senders as ::ffff:a.b.c.d.
const keyOf = (sender: string, address: string): string => (address.includes('.') ? sender : `${sender} v6`);

export function createArrivals(): Arrivals {
  const lastAtMs = new Map<string, number>();
  return {
    record(sender, address) {
      const key = keyOf(sender, address);
      if (!lastAtMs.delete(key) && lastAtMs.size >= MAX_SENDERS) lastAtMs.delete(lastAtMs.keys().next().value ?? '');
      lastAtMs.set(key, performance.now());
    },
    agoMs(sender, address) {
      const atMs = lastAtMs.get(keyOf(sender, address));
      return atMs === undefined ? undefined : Math.round(performance.now() - atMs);
    },
  };
}
