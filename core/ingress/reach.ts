import { type Attempt, type Chain, ownAddressThatPasses } from './chain.ts';
import { isPublicAddress } from './public-ca.ts';

/** A public address from which nothing comes back, in front of a private one that serves. */
export function looksLikeMissingHairpin(chain: Chain, { fetch }: Attempt): boolean {
  const own = ownAddressThatPasses(chain);
  const ending = fetch.hops[0]?.ending;
  const noWay = ending === 'timeout' || ending === 'unreachable';
  return own !== undefined && !isPublicAddress(own) && isPublicAddress(fetch.address) && noWay;
}
