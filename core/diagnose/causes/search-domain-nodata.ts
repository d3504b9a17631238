import { isStandalone } from '../../topology/standalone.ts';
import { type Cause, pending, present } from '../cause.ts';
import { describeCost, usualCosts } from '../lookup-cost.ts';
import { dropSuffixFix, failingSuffixes, whoSearches } from '../suffixes.ts';

export const searchDomainNodata: Cause = {
  code: 'search-domain-nodata',
  holdRounds: 1,
  diagnose(view) {
    return failingSuffixes(view, ({ last }) => last.fault === 'nodata').map(({ suffix, failures, first }) => {
      if (!first.confirmed) return pending(failures);
      return present(failures, {
        severity: 'warning',
        subject: suffix,
        names: [suffix],
        summary: `Names that do not exist under the search domain ${suffix} get an empty answer instead of NXDOMAIN, which ends musl's search: Alpine ${isStandalone(view.topology) ? 'programs' : 'pods'} cannot resolve names with few dots.`,
        evidence: [
          `the invented name ${first.last.answer?.name} gets NOERROR with no address`,
          whoSearches(view, suffix),
          ...usualCosts(view, first.probe.node, { suffix, sample: first.last }).map(describeCost),
        ],
        fix: `Make the servers for ${suffix} answer NXDOMAIN (look for a wildcard of another type, or compact DNSSEC denial), or ${dropSuffixFix(view, suffix)}.`,
      });
    });
  },
};
