import { isLoopback, isUnder } from '../basics/names.ts';
import type { Chain } from './chain.ts';

export const LOOPBACK_REASON =
  'A name that resolves to loopback leads to whoever asks, so whydns cannot follow it to an ingress.';

/**
 * As 127.0.0.1.nip.io does, which a laptop forwards to its cluster. A resolver may filter such an answer, so either
 * view is enough. Where one view has another address, the two differ, and that is judged.
 */
export function leadsToLoopback({ host, seen, outside }: Chain): boolean {
  const addresses = [...(seen.pod?.addresses ?? []), ...(outside?.addresses ?? [])];
  // Browsers take names under localhost to be loopback, and ask no server.
  return addresses.length > 0 ? addresses.every(isLoopback) : isUnder(host.name, 'localhost');
}
