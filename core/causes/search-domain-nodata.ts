import { bad, judge, read } from '../readings/index.ts';
import { type Cause, dropSuffixFix, failingSuffixes, whoSearches } from '../reasoning/index.ts';
import { isStandalone } from '../topology/standalone.ts';

export const searchDomainNodata: Cause = {
  code: 'search-domain-nodata',
  after: ['dns-replica-stale', 'dns-upstream-inconsistent'],
  diagnose: (scene) =>
    failingSuffixes(scene, (fault) => fault === 'nodata').flatMap(({ suffix, failures, first }) =>
      judge(bad(first), failures, () => ({
        severity: 'warning',
        subject: suffix,
        names: [suffix],
        summary: `Names that do not exist under the search domain ${suffix} get an empty answer instead of NXDOMAIN, which ends musl's search: Alpine ${isStandalone(scene.topology) ? 'programs' : 'pods'} cannot resolve names with few dots.`,
        evidence: [
          `the invented name ${first.answer?.name} gets NOERROR with no address`,
          whoSearches(scene, suffix),
          ...read.usualCosts(scene, first, suffix).map(read.describeCost),
        ],
        fix: `Make the servers for ${suffix} answer NXDOMAIN (look for a wildcard of another type, or compact DNSSEC denial), or ${dropSuffixFix(scene, suffix)}.`,
      })),
    ),
};
