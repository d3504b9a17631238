import { distinct, greatest } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { isFromHere } from '../../cluster/origin.ts';
import { cacheTime } from '../cache-time.ts';
import { isDefinite } from '../chain.ts';
import { isCachedDenial } from '../denial.ts';
import { lookupLines } from '../describe.ts';
import type { Link } from '../link.ts';

export const hostRecordNegativeCached: Link = {
  code: 'host-record-negative-cached',
  inspect(chain) {
    const { authority, pod, others } = chain.seen;
    if (!isDefinite(authority) || authority.addresses.length === 0) return undefined;
    const stale = distinct([pod, ...others]).filter((lookup) => isCachedDenial(lookup, authority));
    if (stale.length === 0) return undefined;
    const cachedForMs = greatest(stale.map(({ ttl }) => ttl)) * 1000;
    const left = cacheTime(cachedForMs / 1000);
    return {
      askNode: 'resolve',
      cachedForMs,
      sharedPart: authority.soaZone,
      summary: `${chain.host.name} has its record now, but a resolver still denies it from its cache, for up to ${left} more.`,
      evidence: [...lookupLines(chain), `the denial is cached at or behind ${list(stale.map(({ server }) => server))}`],
      fix: isFromHere(chain.probe)
        ? `Wait ${left}, or flush that resolver's cache and those of its upstreams. To spare the next name, lower the denial TTL in the zone's SOA.`
        : `Wait ${left}, or flush the cache that holds it: restart cluster DNS if the node resolves the host, else flush the upstream too. To spare the next host, lower the denial TTL of CoreDNS's cache or of the zone's SOA.`,
    };
  },
};
