import { list } from '../../basics/words.ts';
import { recordsOf } from '../../probes/answer.ts';
import { isStandalone } from '../../topology/standalone.ts';
import { type Cause, pending, present } from '../cause.ts';
import { describeCost, usualCosts } from '../lookup-cost.ts';
import { dropSuffixFix, failingSuffixes, whoSearches } from '../suffixes.ts';
import { failuresOf } from '../view.ts';

export const searchDomainWildcard: Cause = {
  code: 'search-domain-wildcard',
  holdRounds: 1,
  diagnose(view) {
    return failingSuffixes(view, ({ last }) => last.fault === 'wrong-answer').map(({ suffix, failures, first }) => {
      const misled = failuresOf(view, 'host').filter(
        ({ probe, last }) => last.host?.pod?.name === `${probe.host.name}.${suffix}`,
      );
      const claims = [...failures, ...misled];
      if (!first.confirmed) return pending(claims);
      const addresses = list(recordsOf(first.last.answer, first.probe.type));
      return present(claims, {
        severity: 'critical',
        subject: suffix,
        names: [suffix],
        summary: `Every name under the search domain ${suffix} resolves to ${addresses}, so ${isStandalone(view.topology) ? 'programs' : 'pods'} that look up a name with few dots are sent there instead.`,
        evidence: [
          `the invented name ${first.last.answer?.name} has the address ${addresses}`,
          whoSearches(view, suffix),
          ...usualCosts(view, first.probe.node, { suffix, sample: first.last }).map(describeCost),
        ],
        fix: `Remove the wildcard record *.${suffix}, or ${dropSuffixFix(view, suffix)}.`,
      });
    });
  },
};
