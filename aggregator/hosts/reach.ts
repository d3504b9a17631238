import { type Attempt, type Chain, ownAddressThatPasses } from './chain.ts';
import { isPublicAddress } from './public-ca.ts';

/** A public address that swallows connections, in front of a private one that serves. */
export function looksLikeMissingHairpin(chain: Chain, { fetch }: Attempt): boolean {
  const own = ownAddressThatPasses(chain);
  return (
    own !== undefined && !isPublicAddress(own) && isPublicAddress(fetch.address) && fetch.hops[0]?.ending === 'timeout'
  );
}
