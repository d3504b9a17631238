import { count } from '../../basics/words.ts';
import { isCatchingUp } from '../api-return.ts';
import { judgeNodes } from '../by-node.ts';
import { type Cause, pending, withheld } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { compareLoss, describeLoss, howMany } from '../loss.ts';
import { askingReplicas, lostOnTheWayToReplicas } from '../travel.ts';
import { unanswered } from '../view.ts';

// The others have their own watchers, and one that is down was claimed before.
const REPLICAS_ASKED = 4;
// The proxy follows a change of endpoints within seconds.
const SYNC_ROUNDS = 2;

export const serviceProxyBroken: Cause = {
  code: 'service-proxy-broken',
  holdRounds: 2,
  diagnose(view) {
    const { serviceServer, replicas } = view.topology.dns;
    const suspects = unanswered(view, 'cluster').filter(
      ({ probe }) => probe.transport === 'udp' && probe.server.address === serviceServer?.address,
    );
    if (suspects.length === 0) return [];
    const verdicts = judgeNodes({
      suspects,
      test: ({ probe }) => compareLoss(view, probe, askingReplicas(view, probe, REPLICAS_ASKED)),
      claims: (nodes) => lostOnTheWayToReplicas(view, nodes),
      statement(nodes, proofs) {
        const where = describeNodes(view, nodes);
        const losses = proofs.map(({ subject }) => subject);
        const asked = Math.min(replicas.length, REPLICAS_ASKED);
        return {
          severity: 'critical',
          summary: `On ${where}, ${howMany(losses)} queries to cluster DNS's Service address fail while its backends answer, so the Service rules there are missing or out of date.`,
          evidence: [
            `fresh flows to ${serviceServer?.address}: ${describeLoss(losses)}`,
            `straight to ${asked < replicas.length ? `${asked} of ` : ''}its ${count(replicas.length, 'backend')}, from the same pods: ${describeLoss(proofs.map(({ controls }) => controls))}`,
          ],
          fix: `Read the log of kube-proxy, or of what replaces it, on ${where}, then restart it. Other Services there are likely to fail too.`,
        };
      },
    });
    const rolling = view.inventory.dnsPods.some(
      ({ createdAt }) => Math.abs(view.now - createdAt) < SYNC_ROUNDS * view.settings.roundMs,
    );
    if (rolling) return verdicts.map(({ claims }) => pending(claims));
    if (!isCatchingUp(view)) return verdicts;
    const reason =
      "Queries to cluster DNS's Service address fail there. The API server has just come back, so the rules may still be catching up.";
    return verdicts.flatMap((verdict) =>
      verdict.state === 'present'
        ? withheld(verdict.claims, { check: 'Service rules', reason, nodes: verdict.nodes ?? [] })
        : verdict,
    );
  },
};
