import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { type Failure, notBad, read, type Scene } from '../readings/index.ts';
import { type Cause, crossing, cutEvidence, dnsImpact, fewOf, judgeCut, type Side } from '../reasoning/index.ts';
import { type Member, memberAt, NETWORKS } from '../topology/topology.ts';

function sideEffects(scene: Scene, side: Side, claims: Failure[]): (string | undefined)[] {
  const queries = claims.filter(({ probe }) => probe.kind === 'dns' && probe.server.role === 'replica');
  const isRelayed = ({ state }: Partial<Member> = {}) => state?.reporting && state.route.endsWith('-host');
  const relayed = [...scene.topology.nodes.keys()].filter((node) =>
    NETWORKS.some((network) => isRelayed(memberAt(scene.topology, node, network))),
  );
  return [
    queries[0] && `queries to DNS replicas across those paths: ${read.tally(queries, side.cut)}`,
    relayed[0] && `agents on ${list(relayed)} reach the aggregator only over the host network`,
  ];
}

export const overlayBroken: Cause = {
  code: 'overlay-broken',
  after: ['pod-cidr-conflict', 'conntrack-full', 'forwarding-off', 'packet-loss', 'pod-route-missing', 'probe-blocked'],
  perFamily: true,
  diagnose: (scene) =>
    judgeCut(scene, {
      // A cluster with no host agents cannot test its hosts. The evidence then says so.
      holds: (pairs) => notBad(read.hostPath(scene, fewOf(pairs))),
      claims: (side) => crossing(scene, side, 'overlay'),
      tell(side, claims) {
        const { cut, nodes, where } = side;
        const others = nodes.length === 2 && cut.tied ? 'each other' : 'pods on other nodes';
        return {
          severity: 'critical',
          tied: cut.tied,
          summary: `Pods on ${where} cannot exchange ${cut.transport === 'tcp' ? 'TCP ' : ''}packets with ${others}${dnsImpact(scene, side)}.`,
          evidence: distinct([...cutEvidence(scene, side), cut.note, ...sideEffects(scene, side, claims)]),
          fix: `Allow the overlay's traffic to and from ${where} (often UDP 8472, 4789 or 6081, or IP protocol 4), and check the network plugin's pod there.`,
        };
      },
    }),
};
