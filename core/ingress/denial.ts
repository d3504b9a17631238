import type { HostLookup } from '../probes/observation.ts';
import { type Chain, denies } from './chain.ts';

/** The answer that shows the host to have no record, for those who need one. */
export function denialOf({ seen, outside, seenFromOutside }: Chain): HostLookup | undefined {
  // A name in a private zone needs no public record, unless a public CA must find it.
  if (seen.pod?.addresses.length) return seenFromOutside && denies(outside) ? outside : undefined;
  const best = outside ?? seen.pod;
  return denies(best) ? best : undefined;
}

/** A denial from the authority's own zone is one that a cache has kept. Any other comes from another view. */
export function isCachedDenial(lookup: HostLookup, authority: HostLookup): boolean {
  if (!denies(lookup) || lookup.soaServer === '') return false;
  return (
    authority.soaServer === '' || (lookup.soaZone === authority.soaZone && lookup.soaServer === authority.soaServer)
  );
}
