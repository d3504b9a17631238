import { isFromHere } from '../../cluster/origin.ts';
import { lookupLines } from '../../ingress/describe.ts';
import { inspect } from '../../ingress/links/inspect.ts';
import { type Cause, pending, present } from '../cause.ts';
import { hostStatement } from '../host-cause.ts';
import { otherNameOnSamePath } from '../travel.ts';
import { failuresOf } from '../view.ts';
import { faults } from '../words.ts';

export const hostLookupFails: Cause = {
  code: 'host-lookup-fails',
  holdRounds: 1,
  diagnose(view) {
    // The last of the host causes: whatever is still failing has got no further than its lookup.
    return failuresOf(view, 'host').map((failure) => {
      const { probe, last } = failure;
      const unresolved = last.host && last.fault !== 'broken-link';
      const othersResolve = unresolved && view.check(otherNameOnSamePath(view, probe), failure) === 'works';
      if (!last.host || !othersResolve || !failure.confirmed) return pending([failure]);
      return present(
        [failure],
        hostStatement(probe.host, {
          summary: `Lookups of ${probe.host.name} fail (${faults([failure])}) while other names resolve, so its own zone is at fault.`,
          evidence: [...lookupLines(inspect(probe, last.host).chain), 'other names resolve along the same path'],
          fix: `Check the zone's delegation, name servers and DNSSEC signatures, and any forwarding rule for it in the ${isFromHere(probe) ? 'resolver' : 'Corefile'} or upstream.`,
        }),
      );
    });
  },
};
