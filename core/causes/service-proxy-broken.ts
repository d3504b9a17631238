import { count } from '../basics/words.ts';
import { read } from '../readings/index.ts';
import { askingReplicas, type Cause, judgeNodes, losesAlone, lossLines } from '../reasoning/index.ts';

// Other agents probe any further replicas, and dns-replica-down names one that is down.
const REPLICAS_ASKED = 4;

export const serviceProxyBroken: Cause = {
  code: 'service-proxy-broken',
  after: ['dns-no-endpoints', 'dns-replica-down', 'bridge-netfilter-off'],
  basis: 'service-rules',
  holdRounds: 2,
  perFamily: true,
  diagnose(scene) {
    const { serviceServer, replicas } = scene.topology.dns;
    return judgeNodes(scene, {
      suspects: read
        .unanswered(scene, 'cluster')
        .filter(({ probe }) => probe.transport === 'udp' && probe.server.address === serviceServer?.address),
      test: ({ probe }) => losesAlone(scene, probe, askingReplicas(scene, probe, REPLICAS_ASKED)),
      claims: (nodes) => read.lostOnTheWayToReplicas(scene, nodes),
      tell({ where, proofs }) {
        const { howMany, own, controls } = lossLines(proofs);
        const some = replicas.length > REPLICAS_ASKED ? `${REPLICAS_ASKED} of ` : '';
        return {
          severity: 'critical',
          summary: `On ${where}, ${howMany} queries to cluster DNS's Service address fail while its backends answer, so the Service rules there are missing or out of date.`,
          evidence: [
            `fresh flows to ${serviceServer?.address}: ${own}`,
            `straight to ${some}its ${count(replicas.length, 'backend')}, from the same pods: ${controls}`,
          ],
          fix: `Read the log of kube-proxy, or of what replaces it, on ${where}, then restart it. Other Services there are likely to fail too.`,
        };
      },
    });
  },
};
