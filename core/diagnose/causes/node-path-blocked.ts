import type { EchoProbe } from '../../probes/probe.ts';
import { type Cause, pending, present } from '../cause.ts';
import {
  crossing,
  cutEvidence,
  describeNodes,
  dnsImpact,
  examinedPairs,
  findCut,
  hostProbes,
  sortNodes,
} from '../cut.ts';
import { anyWorks, type Check, type Failure, type View } from '../view.ts';

function hostsTalk(view: View, failure: Failure<EchoProbe>): Check {
  const { echoes, kubelet } = hostProbes(view, failure.probe);
  const echo = anyWorks(echoes.map((probe) => view.check(probe, failure)));
  if (echo === 'works') return echo;
  const connect = view.check(kubelet, failure);
  return connect === 'fails' && echo === 'unknown' ? echo : connect;
}

export const nodePathBlocked: Cause = {
  code: 'node-path-blocked',
  holdRounds: 1,
  diagnose(view) {
    const cut = findCut(view);
    if (!cut) return [];
    const { fails: nodes, unknown } = sortNodes(cut, (failures) =>
      anyWorks(examinedPairs(failures).map((failure) => hostsTalk(view, failure))),
    );
    if (!cut.settled || unknown.length > 0) return [pending(crossing(view, cut, [...cut.blamed.keys()], 'underlay'))];
    if (nodes.length === 0) return [];
    const where = describeNodes(view, nodes);
    return [
      present(crossing(view, cut, nodes, 'underlay'), {
        severity: 'critical',
        nodes,
        tied: cut.tied,
        summary: `Neither host nor pod traffic passes between ${where} and other Ready nodes${dnsImpact(view, cut, nodes)}.`,
        evidence: cutEvidence(view, cut, nodes),
        fix: `Open the network between ${where} and the other nodes: check security groups, host firewalls, network ACLs and routes between their subnets.`,
      }),
    ];
  },
};
