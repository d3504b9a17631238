import { isLoopback, isUnder } from '../basics/names.ts';
import { isJudgedByObjects } from '../cluster/host-info.ts';
import type { Chain } from './chain.ts';
import { isPublicAddress } from './public-ca.ts';

export const LOOPBACK_REASON =
  'A name that resolves to loopback leads to whoever asks, so whydns cannot follow it to an ingress.';

/**
 * As 127.0.0.1.nip.io does, which a laptop forwards to its cluster. A resolver may filter such an answer, so either
 * view is enough. Where one view has another address, the two differ, and that is judged. So is a host whose ingress
 * has a public address, since that is no laptop's.
 */
export function leadsToLoopback({ host, seen, outside }: Chain): boolean {
  if (isJudgedByObjects(host)) return false;
  const addresses = [...(seen.pod?.addresses ?? []), ...(outside?.addresses ?? [])];
  // Browsers take names under localhost to be loopback, and ask no server.
  const isLocal = addresses.length > 0 ? addresses.every(isLoopback) : isUnder(host.name, 'localhost');
  return isLocal && !seen.ownAddresses.some(isPublicAddress);
}
