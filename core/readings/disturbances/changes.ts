// Nodes, DNS pods and Services come and go, and probes fail while the cluster follows.
import { distinct, greatest, groupBy, memoized } from '../../basics/collections.ts';
import type { NodeInfo } from '../../cluster/inventory.ts';
import { dnsFailures, lookupFailures } from '../base/failures.ts';
import type { Failure, Scene } from '../base/scene.ts';
import { LAST, LEDGER, msSince, planned, podEchoes, roundsSince, SERIES } from '../base/scene.ts';
import { excused, pending } from '../base/verdict.ts';
import { farEnds, gotNoReply, involvedNodes, lostAt } from '../network/travel.ts';
import type { Disturbance } from './disturbance.ts';

/** A Service proxy follows a change of endpoints within this many rounds. */
export const SYNC_ROUNDS = 2;
// This is CoreDNS as kubeadm sets it up. A longer TTL shows in its answers.
const USUAL_TTL_S = 30;
const TTLS_READ = 200;
const WATCH_LAG_MS = 15_000;

export const dnsPodIsNew: Disturbance = {
  holdsBack(scene, { claims }, basis) {
    const isNew = ({ createdAt }: { createdAt: number }): boolean =>
      Math.abs(roundsSince(scene, createdAt)) < SYNC_ROUNDS;
    return basis === 'service-rules' && scene.inventory.dnsPods.some(isNew) ? pending(claims) : undefined;
  },
};

const goingNodes = memoized(
  (nodes: NodeInfo[]) => new Set(nodes.filter((node) => !node.ready || node.leaving).map(({ name }) => name)),
);

/** Queries through the Service still go to a replica whose node is on its way out. */
export const replicaLeaving: Disturbance = {
  voids(scene) {
    const going = goingNodes(scene.inventory.nodes);
    if (going.size === 0) return [];
    const nodes = distinct(scene.topology.dns.replicas.map(({ node }) => node)).filter((node) => going.has(node));
    const claims = lookupFailures(scene).filter(
      (failure) => gotNoReply(failure) && farEnds(scene, failure).some((node) => going.has(node)),
    );
    const reason = 'A replica is still listed as ready on a node that is NotReady or being removed.';
    return excused(claims, { check: 'cluster DNS through its Service', reason, nodes });
  },
};

/** Whether the node is within its grace period. A sweep gives none. */
export function isNewNode(scene: Scene, node: string): boolean {
  const readySince = scene.topology.nodes.get(node)?.readySince ?? 0;
  return !scene[LEDGER].sweep && msSince(scene, readySince) < scene.settings.nodeGraceMs;
}

/** A new node's network takes a moment. What has worked there once has no such excuse. */
export const nodeIsNew: Disturbance = {
  voids(scene) {
    if (scene.failures.length === 0) return [];
    const young = new Set([...scene.topology.nodes.keys()].filter((node) => isNewNode(scene, node)));
    if (young.size === 0) return [];
    const unproven = new Set(young);
    for (const { probe, lastOkAt } of podEchoes(scene))
      if (lastOkAt !== undefined) for (const node of [probe.node, probe.peer]) unproven.delete(node);
    const newNodeOf = (failure: Failure): string | undefined => {
      const { probe } = failure;
      if (failure[SERIES].lastOkAt !== undefined || probe.kind === 'report') return undefined;
      // A node's DNS record may come later than its network.
      if (probe.kind === 'kubelet-dial') return young.has(probe.node) ? probe.node : undefined;
      return [probe.node, ...involvedNodes(scene, failure)].find((node) => unproven.has(node));
    };
    const byNode = groupBy(scene.failures, newNodeOf);
    const others = byNode.get(undefined) ?? [];
    byNode.delete(undefined);
    const nodes = distinct(byNode.keys());
    const cutOff = nodes.filter((node) => unproven.has(node));
    // Other nodes send to a replica or the aggregator there. They must not be blamed, so those failures wait.
    const sentThere = cutOff.length > 0 ? lostAt({ ...scene, failures: others }, cutOff) : [];
    const note = { check: 'new nodes', reason: 'Some probes fail, within the grace period.', nodes };
    return [...excused([...byNode.values()].flat(), note), ...pending(sentThere)];
  },
};

/** A cache may serve a Service's old answer for as long as its TTL, and a stale inventory proves nothing. */
export const answerMayBeCached: Disturbance = {
  voids(scene) {
    const differing = dnsFailures(scene, 'service').filter(({ fault }) =>
      ['wrong-answer', 'nxdomain', 'nodata'].includes(fault),
    );
    if (differing.length === 0) return [];
    const ttls = planned(scene, 'dns cluster')
      .slice(0, TTLS_READ)
      .map(({ samples }) => greatest(samples.map(({ answer }) => answer?.answers[0]?.ttl ?? 0)));
    const cacheMs = Math.max(USUAL_TTL_S, greatest(ttls)) * 1000 + WATCH_LAG_MS;
    const claims = differing.filter(
      (each) => scene.inventory.staleSince !== undefined || each[LAST].at < (each.probe.changedAt ?? 0) + cacheMs,
    );
    const names = distinct(claims.map(({ probe }) => probe.name));
    const reason = 'DNS differs from what the API last said, which a recent change can explain.';
    return excused(claims, { check: 'changed Services', reason, names });
  },
};
