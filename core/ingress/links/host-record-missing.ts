import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { isFromHere } from '../../cluster/origin.ts';
import { cacheTime } from '../cache-time.ts';
import { denialOf } from '../denial.ts';
import { lookupLines } from '../describe.ts';
import type { Link } from '../link.ts';
import { registryOf } from '../public-ca.ts';

export const hostRecordMissing: Link = {
  code: 'host-record-missing',
  inspect(chain) {
    const denial = denialOf(chain);
    if (!denial) return undefined;
    const { host, seen, publicCa } = chain;
    const certain = denial === seen.authority;
    const here = isFromHere(chain.probe);
    // A short or private name has no public authority to be out of reach.
    if (here && !certain && !registryOf(host.name)?.domain) {
      return {
        summary: `${host.name} has no address${chain.probe.searchNames.length > 0 ? ', as it stands or under any search domain' : ''}.`,
        evidence: lookupLines(chain),
        fix: 'Check the spelling and the search list, or add the record. One that is new may still be cached as missing.',
      };
    }
    const zone = denial.soaZone ? ` in the zone ${denial.soaZone}` : '';
    const targets = distinct(
      host.sources.flatMap(({ targets, addresses }) => (targets.length > 0 ? targets : addresses)),
    );
    const onlyOutside = (seen.pod?.addresses.length ?? 0) > 0;
    const what = denial.alias ? `is an alias of ${denial.alias}, which has no address` : `has no address record${zone}`;
    return {
      askNode: seen.pod && 'resolve',
      // Whether the pods' resolver is asked changes from run to run.
      sharedPart: `${denial.soaZone} ${denial.alias}`,
      fixForMany: denial.alias
        ? undefined
        : `If they share a wildcard record, such as *${host.name.slice(host.name.indexOf('.'))}, restore it${targets.length > 0 ? ` to lead to ${list(targets)}` : ''}. If external-dns writes their records, read its log and check its domain filter.`,
      summary: certain
        ? `${host.name} ${what}${onlyOutside ? `, though ${here ? 'this machine resolves' : 'pods resolve'} it` : ''}.`
        : `The record of ${host.name} is missing or cached as missing; its authority is out of reach, so whydns cannot tell which.`,
      evidence: distinct([
        ...lookupLines(chain),
        onlyOutside
          ? `${here ? '' : "cert-manager's self check can pass, but "}${publicCa?.name} looks from outside`
          : undefined,
      ]),
      fix: `Add a record for ${host.name}${targets.length > 0 ? ` that leads to ${list(targets)}` : ''}${here ? ', or check the spelling' : '; if external-dns should, read its log and check its domain filter'}.${certain ? '' : ` If the record exists, wait ${cacheTime(denial.ttl)} for the cache.`}`,
    };
  },
};
