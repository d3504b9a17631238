import { distinct } from '../basics/collections.ts';
import { count } from '../basics/words.ts';
import { present, read, type Scene, type Verdict } from '../readings/index.ts';
import { describeNodes } from '../reasoning/cause.ts';
import { askingReplicas, type Cause, judgeNodes, losesAlone, lossLines } from '../reasoning/index.ts';
import { proxyName, proxyState } from '../reasoning/network-advice.ts';
import { stalledProxies } from '../reasoning/stalled-proxy.ts';

// Other agents probe any further replicas, and dns-replica-down names one that is down.
const REPLICAS_ASKED = 4;

/** Adds the nodes whose proxy has stopped following changes. Both kinds of node make one finding. */
function withStalledProxies(scene: Scene, byLoss: Verdict[]): Verdict[] {
  const { stalled, others, evidence } = stalledProxies(scene);
  if (stalled.length === 0) return [...byLoss, ...others];
  const found = byLoss.find((verdict) => verdict.state === 'present');
  const nodes = distinct([...(found?.nodes ?? []), ...stalled.map(({ probe }) => probe.node)]).sort();
  const where = describeNodes(scene, nodes);
  const claims = [...(found?.claims ?? []), ...stalled];
  const merged = present(claims, {
    severity: 'critical',
    nodes,
    summary: `The Service proxy on ${where} has stopped following changes, so new and changed Services fail there.${found ? ` ${found.summary}` : ' Older ones still work.'}`,
    evidence: [...evidence, ...(found?.evidence ?? [])],
    fix: `Read the log of ${proxyName(scene.inventory)} on ${where}, then restart it there. ${proxyState(scene.inventory, nodes)}`,
  });
  return [...merged, ...byLoss.filter((verdict) => verdict !== found), ...others];
}

export const serviceProxyBroken: Cause = {
  code: 'service-proxy-broken',
  after: ['dns-no-endpoints', 'dns-service-missing', 'dns-replica-down', 'bridge-netfilter-off'],
  basis: 'service-rules',
  holdRounds: 2,
  outageRounds: 3,
  perFamily: true,
  diagnose(scene) {
    const { serviceServer, replicas } = scene.topology.dns;
    const byLoss = judgeNodes(scene, {
      suspects: read
        .unanswered(scene, 'cluster')
        .filter(({ probe }) => probe.transport === 'udp' && probe.server.address === serviceServer?.address),
      test: ({ probe }) => losesAlone(scene, probe, askingReplicas(scene, probe, REPLICAS_ASKED)),
      claims: (nodes) => [...read.lostOnTheWayToReplicas(scene, nodes), ...read.serviceConnects(scene, nodes)],
      tell({ where, failures, proofs }) {
        const nodes = distinct(failures.map(({ probe }) => probe.node)).sort();
        const { howMany, own, controls } = lossLines(proofs);
        const some = replicas.length > REPLICAS_ASKED ? `${REPLICAS_ASKED} of ` : '';
        return {
          severity: 'critical',
          summary: `On ${where}, ${howMany} queries to cluster DNS's Service address fail while its backends answer, so the Service rules there are missing or out of date.`,
          evidence: [
            `fresh flows to ${serviceServer?.address}: ${own}`,
            `straight to ${some}its ${count(replicas.length, 'backend')}, from the same pods: ${controls}`,
          ],
          fix: `Read the log of ${proxyName(scene.inventory)} on ${where}, then restart it. Other Services there are likely to fail too. ${proxyState(scene.inventory, nodes)}`,
        };
      },
    });
    return withStalledProxies(scene, byLoss);
  },
};
