import { list } from '../../basics/words.ts';
import { isFromHere } from '../../cluster/origin.ts';
import { cacheTime } from '../cache-time.ts';
import { denies, fails, isDefinite, passes } from '../chain.ts';
import { attemptLines, lookupLines } from '../describe.ts';
import type { Link } from '../link.ts';

export const splitHorizon: Link = {
  code: 'split-horizon',
  inspect(chain) {
    const { host, outside, seen } = chain;
    if (!outside?.addresses.length || !seen.pod) return undefined;
    const inside = chain.attempts.find(
      (attempt) => fails(attempt) && !outside.addresses.includes(attempt.fetch.address),
    );
    if (!inside && !denies(seen.pod)) return undefined;

    // Where both fail alike, as behind a CDN that answers each asker differently, the difference is not the cause.
    const tried = outside.addresses.flatMap((address) => chain.attemptAt(address) ?? []);
    const failsAlike = tried.some(({ verdict }) => verdict.result === inside?.verdict.result);
    const isOwn = seen.ownAddresses.includes(inside?.fetch.address ?? '');
    if (inside && !tried.some(passes) && (failsAlike || isOwn)) return undefined;

    // Only the authority's SOA tells a cached denial from another zone's.
    const maybeCached = !inside && !isDefinite(seen.authority) && seen.pod.soaServer !== '';
    const here = isFromHere(chain.probe);
    const resolver = here ? `the nameserver ${seen.pod.server}` : "the cluster's resolver";
    const correct = `look for a private zone, or ${here ? 'an override or a filter in the resolver' : 'a hosts, rewrite or template rule in the Corefile'}`;
    if (maybeCached) {
      return {
        askNode: 'resolve',
        summary: `${host.name} exists in public, but ${resolver} either has a denial cached or sees another zone; its authority is out of reach, so whydns cannot tell which.`,
        evidence: lookupLines(chain),
        fix: `Wait ${cacheTime(seen.pod.ttl)} for the cache. If the denial stays, ${correct}.`,
      };
    }

    return {
      askNode: 'resolve',
      cachedForMs: seen.pod.ttl * 1000,
      summary: inside
        ? `${here ? 'On this machine' : 'Inside the cluster'} ${host.name} resolves to ${inside.fetch.address}, which does not serve it; in public it is ${list(outside.addresses)}.`
        : `${host.name} exists in public, but ${resolver} sees another zone, which lacks it.`,
      evidence: [...lookupLines(chain), ...(inside ? attemptLines(chain, inside) : [])],
      fix: `Correct the inside answer: ${correct}.${inside ? ` If the record has just changed, the old one leaves the cache within ${cacheTime(seen.pod.ttl)}.` : ''}`,
    };
  },
};
