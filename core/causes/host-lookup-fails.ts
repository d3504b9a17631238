import { isFromHere } from '../cluster/origin.ts';
import { lookupLines } from '../ingress/describe.ts';
import { inspect, LINKS } from '../ingress/links/inspect.ts';
import { isBad, isGood, pending, present, read } from '../readings/index.ts';
import { type Cause, hostStatement, otherNameOnSamePath } from '../reasoning/index.ts';

export const hostLookupFails: Cause = {
  code: 'host-lookup-fails',
  after: LINKS.map(({ code }) => code),
  diagnose: (scene) =>
    read.failuresOf(scene, 'host').flatMap((failure) => {
      const { probe, host, fault } = failure;
      // A host that fails in any other way stays pending, since one team's host must never degrade the cluster.
      if (!host || fault === 'broken-link') return pending([failure]);
      const otherNames = read.control(scene, otherNameOnSamePath(scene, probe), failure);
      if (!isBad(failure) || !isGood(otherNames)) return pending([failure]);
      const told = hostStatement(probe.host, {
        summary: `Lookups of ${probe.host.name} fail (${read.faults([failure])}) while other names resolve, so its own zone is at fault.`,
        evidence: [...lookupLines(inspect(probe, host).chain), 'other names resolve along the same path'],
        fix: `Check the zone's delegation, name servers and DNSSEC signatures, and any forwarding rule for it in the ${isFromHere(probe) ? 'resolver' : 'Corefile'} or upstream.`,
      });
      return present([failure], told);
    }),
};
