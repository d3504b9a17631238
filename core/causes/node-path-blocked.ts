import { distinct } from '../basics/collections.ts';
import type { Statement } from '../cluster/statement.ts';
import { bad, isUnknown, read } from '../readings/index.ts';
import {
  type Cause,
  crossing,
  cutEvidence,
  dnsImpact,
  fewOf,
  judgeCut,
  sideOf,
  unlessUnheard,
} from '../reasoning/index.ts';

export const nodePathBlocked: Cause = {
  code: 'node-path-blocked',
  after: ['conntrack-full', 'forwarding-off', 'packet-loss'],
  outageRounds: 2.4,
  perFamily: true,
  diagnose: (scene) =>
    judgeCut(scene, {
      holds(pairs, _, cut) {
        const hosts = read.hostPath(scene, fewOf(pairs));
        // While the blame may still move, it may move to a node whose host network has not been tried.
        return isUnknown(cut) ? 'maybe' : bad(hosts);
      },
      claims: (side) => crossing(scene, side, 'underlay'),
      holdsUp: ({ cut }) => crossing(scene, sideOf(scene, cut), 'underlay'),
      tell(side) {
        const told: Statement = {
          severity: 'critical',
          tied: side.cut.tied,
          summary: `Neither host nor pod traffic passes between ${side.where} and other Ready nodes${dnsImpact(scene, side)}.`,
          evidence: distinct([...cutEvidence(scene, side), side.cut.note]),
          fix: `Open the network between ${side.where} and the other nodes: check security groups, host firewalls, network ACLs and routes between their subnets.`,
        };
        return unlessUnheard(side, told);
      },
    }),
};
