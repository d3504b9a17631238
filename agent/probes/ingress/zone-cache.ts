const MAX_ZONES = 1024;
const MAX_AGE_MS = 60_000;

export interface Zone {
  name: string;
  /** Of its servers, in the order in which to try them. */
  addresses: string[];
  ttlSeconds: number;
}

/** Remembers where zones are served, and never what they hold. */
export interface ZoneCache {
  get(key: string): Zone | undefined;
  set(key: string, zone: Zone): void;
  drop(key: string): void;
}

export function createZoneCache(): ZoneCache {
  const entries = new Map<string, { zone: Zone; untilMs: number }>();
  return {
    get(key) {
      const entry = entries.get(key);
      return entry && performance.now() < entry.untilMs ? entry.zone : undefined;
    },
    set(key, zone) {
      entries.delete(key);
      entries.set(key, { zone, untilMs: performance.now() + Math.min(zone.ttlSeconds * 1000, MAX_AGE_MS) });
      const [oldest] = entries.keys();
      if (oldest !== undefined && entries.size > MAX_ZONES) entries.delete(oldest);
    },
    drop: (key) => void entries.delete(key),
  };
}
