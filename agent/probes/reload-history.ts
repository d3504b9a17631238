// CoreDNS counts failed reloads, and never says that a later one succeeded. Only watching it shows that.
import { Reload } from '../../proto/gen/whydns/v1/agent_pb.ts';

const MAX_REPLICAS = 64;
// Within a longer gap, a bad Corefile may have been followed by a good one.
const LONGEST_GAP_MS = 45_000;

export interface ReloadCounts {
  failed: number;
  /** The hash of the Corefile that it last tried to load, with or without success. Empty before the first attempt. */
  tried: string;
}

type Seen = ReloadCounts & { atMs: number; latest: Reload };

/** Takes what the replica at an address says now, and gives how its latest reload ended. */
export type ReloadHistory = (address: string, counts: ReloadCounts, atMs: number) => Reload;

function latestReload(before: Seen | undefined, { failed, tried }: ReloadCounts, atMs: number): Reload {
  if (failed === 0) return Reload.LOADED;
  if (!before || failed < before.failed) return Reload.UNSURE;
  if (failed > before.failed) return atMs - before.atMs > LONGEST_GAP_MS ? Reload.UNSURE : Reload.FAILED;
  // The hash is missing while an attempt is under way.
  return tried === before.tried || tried === '' ? before.latest : Reload.LOADED;
}

export function createReloadHistory(): ReloadHistory {
  const seen = new Map<string, Seen>();
  return (address, counts, atMs) => {
    const latest = latestReload(seen.get(address), counts, atMs);
    seen.delete(address);
    seen.set(address, { ...counts, atMs, latest });
    const [oldest = ''] = seen.keys();
    if (seen.size > MAX_REPLICAS) seen.delete(oldest);
    return latest;
  };
}
