import { list } from '../basics/words.ts';
import { recordsOf } from '../kinds/index.ts';
import { bad, judge, read } from '../readings/index.ts';
import { type Cause, dropSuffixFix, failingSuffixes, whoSearches } from '../reasoning/index.ts';
import { isStandalone } from '../topology/standalone.ts';

export const searchDomainWildcard: Cause = {
  code: 'search-domain-wildcard',
  after: ['dns-replica-stale', 'dns-upstream-inconsistent'],
  diagnose: (scene) =>
    failingSuffixes(scene, (fault) => fault === 'wrong-answer').flatMap(({ suffix, failures, first }) => {
      const misled = read
        .failuresOf(scene, 'host')
        .filter(({ probe, host }) => host?.pod?.name === `${probe.host.name}.${suffix}`);
      const addresses = list(recordsOf(first.answer, first.probe.type));
      return judge(bad(first), [...failures, ...misled], () => ({
        severity: 'critical',
        subject: suffix,
        names: [suffix],
        summary: `Every name under the search domain ${suffix} resolves to ${addresses}, so ${isStandalone(scene.topology) ? 'programs' : 'pods'} that look up a name with few dots are sent there instead.`,
        evidence: [
          `the invented name ${first.answer?.name} has the address ${addresses}`,
          whoSearches(scene, suffix),
          ...read.usualCosts(scene, first, suffix).map(read.describeCost),
        ],
        fix: `Remove the wildcard record *.${suffix}, or ${dropSuffixFix(scene, suffix)}.`,
      }));
    }),
};
