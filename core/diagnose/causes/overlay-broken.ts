import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { memberAt, NETWORKS } from '../../topology/topology.ts';
import { type Cause, pending, present } from '../cause.ts';
import { crossing, cutEvidence, describeNodes, dnsImpact, findCut } from '../cut.ts';
import type { View } from '../view.ts';
import { tally } from '../words.ts';

function detours(view: View): string | undefined {
  const relayed = [...view.topology.nodes.keys()].filter((node) =>
    NETWORKS.some((network) => {
      const state = memberAt(view.topology, node, network)?.state;
      return state?.reporting && state.route.endsWith('-host');
    }),
  );
  return relayed.length > 0 ? `agents on ${list(relayed)} reach the aggregator only over the host network` : undefined;
}

export const overlayBroken: Cause = {
  code: 'overlay-broken',
  holdRounds: 1,
  diagnose(view) {
    const cut = findCut(view);
    if (!cut) return [];
    const nodes = [...cut.blamed.keys()];
    const claims = crossing(view, cut, nodes, 'overlay');
    if (!cut.settled) return [pending(claims)];

    const where = describeNodes(view, nodes);
    const queries = claims.filter(({ probe }) => probe.kind === 'dns' && probe.server.role === 'replica');
    const others = nodes.length === 2 && cut.tied ? 'each other' : 'pods on other nodes';
    return [
      present(claims, {
        severity: 'critical',
        nodes,
        tied: cut.tied,
        summary: `Pods on ${where} cannot exchange ${cut.transport === 'tcp' ? 'TCP ' : ''}packets with ${others}${dnsImpact(view, cut, nodes)}.`,
        evidence: distinct([
          ...cutEvidence(view, cut, nodes),
          queries.length > 0
            ? `queries to DNS replicas across those paths: ${tally(
                queries.map(({ series }) => series),
                cut.since,
              )}`
            : undefined,
          detours(view),
        ]),
        fix: `Allow the overlay's traffic to and from ${where} (often UDP 8472, 4789 or 6081, or IP protocol 4), and check the network plugin's pod there.`,
      }),
    ];
  },
};
