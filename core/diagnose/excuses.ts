// Failures that a healthy cluster has too. These run before the causes, and never give a finding.

import { distinct, greatest, groupBy, memoized } from '../basics/collections.ts';
import type { NodeInfo } from '../cluster/inventory.ts';
import { isLookup } from '../kinds/traits.ts';
import { type Cause, excused, pending } from './cause.ts';
import { podEchoes } from './cut.ts';
import { hostBlindSpots, hostIsNew } from './host-excuses.ts';
import { nodeMayBeDown } from './node-may-be-down.ts';
import { agentWasReplaced, replicaMayBeReplaced } from './stale-excuses.ts';
import { farEnds, gotNoReply, involvedNodes, lostAt } from './travel.ts';
import { dnsFailures, type Failure, plannedDns } from './view.ts';

// CoreDNS as kubeadm sets it up. A longer TTL shows in its answers.
const USUAL_TTL_S = 30;
const TTLS_READ = 200;
const WATCH_LAG_MS = 15_000;

const goingNodes = memoized(
  (nodes: NodeInfo[]) => new Set(nodes.filter((node) => !node.ready || node.leaving).map(({ name }) => name)),
);

/** Queries through the Service still go to a replica whose node is on its way out. */
const replicaLeaving: Cause = {
  code: 'replica-leaving',
  holdRounds: 0,
  diagnose(view) {
    const going = goingNodes(view.inventory.nodes);
    if (going.size === 0) return [];
    const nodes = distinct(view.topology.dns.replicas.map(({ node }) => node)).filter((node) => going.has(node));
    const claims = view.failures.filter(
      (failure) =>
        isLookup(failure.probe) && gotNoReply(failure) && farEnds(view, failure).some((node) => going.has(node)),
    );
    const reason = 'A replica is still listed as ready on a node that is NotReady or being removed.';
    return claims.length > 0 ? [excused(claims, { check: 'cluster DNS through its Service', reason, nodes })] : [];
  },
};

/** A new node's network takes a moment. What has worked there once has no such excuse. */
const nodeIsNew: Cause = {
  code: 'node-is-new',
  holdRounds: 0,
  diagnose(view) {
    const young = [...view.topology.nodes.values()].filter(
      ({ readySince }) => view.now - readySince < view.settings.nodeGraceMs,
    );
    if (view.sweep || young.length === 0 || view.failures.length === 0) return [];
    const isYoung = new Set(young.map(({ name }) => name));
    const worked = new Set<string>();
    for (const { probe, lastOkAt } of podEchoes(view)) {
      if (lastOkAt !== undefined) for (const node of [probe.node, probe.peer]) if (isYoung.has(node)) worked.add(node);
    }
    const newNodeOf = (failure: Failure): string | undefined => {
      const { probe, series } = failure;
      if (series.lastOkAt !== undefined || probe.kind === 'report') return undefined;
      // Its record may come later than its network.
      if (probe.kind === 'kubelet-dial') return isYoung.has(probe.node) ? probe.node : undefined;
      return [probe.node, ...involvedNodes(view, failure)].find((node) => isYoung.has(node) && !worked.has(node));
    };
    const byNode = groupBy(view.failures, newNodeOf);
    const cutOff = new Set([...isYoung].filter((node) => byNode.has(node) && !worked.has(node)));
    const others = byNode.get(undefined) ?? [];
    byNode.delete(undefined);
    // A replica or the aggregator there draws traffic from everywhere. Its senders are not to blame, nor is all well.
    const sentThere = cutOff.size > 0 ? lostAt({ ...view, failures: others }, cutOff) : [];
    const note = {
      check: 'new nodes',
      reason: 'Some probes fail, within the grace period.',
      nodes: distinct(byNode.keys()),
    };
    return byNode.size > 0 ? [excused([...byNode.values()].flat(), note), pending(sentThere)] : [];
  },
};

/** A cache may serve a Service's old answer for as long as its TTL, and a stale inventory proves nothing. */
const answerMayBeCached: Cause = {
  code: 'answer-may-be-cached',
  holdRounds: 0,
  diagnose(view) {
    const differing = dnsFailures(view, 'service').filter(({ last }) =>
      ['wrong-answer', 'nxdomain', 'nodata'].includes(last.fault),
    );
    if (differing.length === 0) return [];
    const ttls = plannedDns(view, 'cluster')
      .slice(0, TTLS_READ)
      .map(({ samples }) => greatest(samples.map(({ answer }) => answer?.answers[0]?.ttl ?? 0)));
    const cacheMs = Math.max(USUAL_TTL_S, greatest(ttls)) * 1000 + WATCH_LAG_MS;
    const claims = differing.filter(
      ({ probe, last }) => view.inventory.staleSince !== undefined || last.at < (probe.changedAt ?? 0) + cacheMs,
    );
    const names = distinct(claims.map(({ probe }) => probe.name));
    const reason = 'DNS differs from what the API last said, which a recent change can explain.';
    return claims.length > 0 ? [excused(claims, { check: 'changed Services', reason, names })] : [];
  },
};

export const EXCUSES: readonly Cause[] = [
  hostIsNew,
  hostBlindSpots,
  replicaLeaving,
  nodeIsNew,
  agentWasReplaced,
  replicaMayBeReplaced,
  nodeMayBeDown,
  answerMayBeCached,
];
