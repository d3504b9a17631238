// Failures that a healthy cluster has too. These run before the causes, and never give a finding.

import { distinct, greatest, groupBy, memoized } from '../collections.ts';
import type { NodeInfo } from '../inventory/inventory.ts';
import { heartbeatProbe, isLookup, kubeletDialProbe } from '../plan/probe.ts';
import { dialPodOf, memberAt, NETWORKS } from '../plan/topology.ts';
import { type Cause, excused, pending } from './cause.ts';
import { podEchoes } from './cut.ts';
import { hostBlindSpots, hostIsNew } from './host-excuses.ts';
import { agentWasReplaced, replicaMayBeReplaced } from './stale-excuses.ts';
import { farEnds, gotNoReply, lostAt } from './travel.ts';
import { dnsFailures, type Failure, plannedDns, type View } from './view.ts';

// Kubernetes takes up to 50 s to call a dead node NotReady. One that is still Ready after this lives.
const NOT_READY_WITHIN_MS = 90_000;
// CoreDNS as kubeadm sets it up. A longer TTL shows in its answers.
const USUAL_TTL_S = 30;
const TTLS_READ = 200;
const WATCH_LAG_MS = 15_000;
// Bounds the API calls that many silent nodes can cause.
const MAX_NODES_ASKED_AFTER = 8;

function involvedNodes(view: View, failure: Failure): string[] {
  const { probe } = failure;
  if (probe.kind === 'report' || probe.kind === 'kubelet-dial') return [probe.node];
  return gotNoReply(failure) ? farEnds(view, failure) : [];
}

const isPointed = ({ probe, lapsed }: Failure): boolean =>
  !lapsed && (!isLookup(probe) || probe.server.role === 'replica');

/** The latest moment at which the node is known to have been running. */
function aliveAt(view: View, node: string): number {
  const heard = NETWORKS.map((network) => memberAt(view.topology, node, network)?.state?.lastHeardAt ?? 0);
  const beats = view.peek(heartbeatProbe(node))?.samples ?? [];
  // Only a change shows life, as the kubelet's clock is not ours.
  const beforeChange = beats.findLast(({ detail }) => detail !== beats.at(-1)?.detail);
  return greatest([...heard, beforeChange?.at ?? 0, view.peek(kubeletDialProbe(node, ''))?.lastOkAt ?? 0]);
}

/** A node that dies or reboots stays Ready for most of a minute, and looks like a blocked path. */
const nodeMayBeDown: Cause = {
  code: 'node-may-be-down',
  holdRounds: 0,
  diagnose(view) {
    const lastAlive = new Map<string, number>();
    const inDoubt = (node: string, { since }: Failure): boolean => {
      if (!view.topology.nodes.has(node)) return false;
      const at = lastAlive.get(node) ?? aliveAt(view, node);
      lastAlive.set(node, at);
      const outlived =
        view.inventory.staleSince === undefined && view.now - Math.max(at, view.startedAt) > NOT_READY_WITHIN_MS;
      // A last report may be on its way while the first probe is lost.
      return !outlived && at < since + view.settings.timeoutMs / 4;
    };
    const doubts: { node: string; failure: Failure }[] = [];
    const doubt = (failures: Failure[], fits: (node: string, failure: Failure) => boolean): void => {
      for (const failure of failures) {
        const node = involvedNodes(view, failure).find((each) => fits(each, failure));
        if (node !== undefined) doubts.push({ node, failure });
      }
    };
    doubt(view.failures.filter(isPointed), inDoubt);
    // The rest say nothing of any one node, and wait only for one that has failed more than once.
    const suspected = new Set(doubts.filter(({ failure }) => failure.series.failures > 1).map(({ node }) => node));
    if (suspected.size > 0)
      doubt(
        view.failures.filter((failure) => !isPointed(failure)),
        (node) => suspected.has(node),
      );
    for (const node of [...suspected].slice(0, MAX_NODES_ASKED_AFTER)) {
      const pod = dialPodOf(view.topology, node);
      if (pod) view.look(kubeletDialProbe(node, pod));
      view.look(heartbeatProbe(node));
    }
    return doubts.length > 0 ? [pending(doubts.map(({ failure }) => failure))] : [];
  },
};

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
