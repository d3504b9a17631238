import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import { connectProbe } from '../kinds/index.ts';
import type { Failure, Reading, Scene, Verdict } from '../readings/index.ts';
import { allHold, anyOf, bad, good, isBad, isGood, judge, read, UNTESTABLE } from '../readings/index.ts';
import type { Cause, Pairs, Side } from '../reasoning/index.ts';
import { clusterName, cutEvidence, describeNodes, fewOf, judgeCut, queriesAcross, sideOf } from '../reasoning/index.ts';
import { memberAt, membersOn } from '../topology/topology.ts';

// This is the discard port. No agent listens there, so its kernel answers with a reset.
const UNUSED_PORT = 9;
// Every cut waits for these to time out. A third pair often joins late, and a large cluster's sweep has no time for it.
const UNUSED_PORT_PAIRS = 2;

/** Many firewalls let DNS through and little else, so only another port shows that the block is ours alone. */
function tell(scene: Scene, nodes: string[], othersPass: boolean, evidence: (string | undefined)[]): Statement {
  const where = describeNodes(scene, nodes);
  const allow = `Let the pods in namespace ${scene.inventory.namespace} reach each other, cluster DNS and their nodes. Look for a cluster-wide default-deny policy, which the NetworkPolicy that comes with whydns cannot override.`;
  return {
    severity: 'warning',
    nodes,
    summary: othersPass
      ? `whydns's own port is blocked on ${where}, while another TCP port passes between the same pods. whydns cannot check the pod network there.`
      : `whydns's own traffic is blocked on ${where}, so it cannot check the pod network there. DNS crosses that network, but whether other ports do is not known.`,
    evidence: distinct(evidence),
    fix: othersPass ? allow : `${allow} If there is none, check which ports the firewalls between the nodes allow.`,
  };
}

const nodesOf = (failures: Failure[]): string[] => distinct(failures.map(({ probe }) => probe.node));

function reachesDns(scene: Scene, node: string): boolean {
  const from = { node, network: 'pod' } as const;
  return scene.topology.dns.replicas.some((replica) => isGood(read.latest(scene, clusterName(scene, from, replica))));
}

/** A host agent reaches a replica on another node over the pod network, and no policy on our pods applies to it. */
function hostsToReplicas(scene: Scene, failure: Failure): Reading {
  const hosts = membersOn(scene.topology, 'host').filter(({ reporting }) => reporting);
  const awayFrom = (replica: { node?: string }) => hosts.find(({ node }) => node !== replica.node);
  const probes = fewOf(scene.topology.dns.replicas).map((replica) => clusterName(scene, awayFrom(replica), replica));
  return anyOf(probes.map((probe) => read.control(scene, probe, failure)));
}

/** Our pods reach no replica, not even beside them, or cannot so much as report. */
function allTrafficBlocked(scene: Scene): Verdict[] {
  const pods = membersOn(scene.topology, 'pod');
  const silent = read.failuresOf(scene, 'report').filter(({ probe }) => {
    const member = memberAt(scene.topology, probe.node, probe.network);
    return probe.network === 'pod' && member?.echo && read.couldHaveReported(scene, member);
  });
  const deaf = read
    .dnsFailures(scene, 'cluster')
    .filter((each) => each.probe.server.role === 'replica' && read.gotNoReply(each));
  if ((silent.length + deaf.length) * 2 <= pods.length) return [];
  const direct = read.queries(scene, 'cluster', (it) => it.network === 'pod' && it.server.role === 'replica');
  const answered = new Set(direct.filter((probe) => isGood(read.latest(scene, probe))).map(({ node }) => node));
  const signs = [...silent, ...deaf.filter(({ probe }) => !answered.has(probe.node))];
  const nodes = new Set(nodesOf(signs));
  // A policy covers the namespace, so it shows on most nodes and spares no agent beside a replica.
  const isSpared = scene.topology.dns.replicas.some(({ node }) => answered.has(node ?? ''));
  const failure = signs.find(isBad) ?? signs[0];
  if (!failure || nodes.size * 2 <= pods.length || isSpared) return [];

  const fromOwnNode = fewOf(silent).map((each) => {
    const { node } = each.probe;
    return read.control(scene, read.podEcho(scene, { node, network: 'host' }, node), each);
  });
  const areAlive = silent.length > 0 ? good(anyOf(fromOwnNode)) : 'yes';
  const ours = scene.failures.filter((each) => {
    const { probe } = each;
    const touches = nodes.has(probe.node) || (probe.kind === 'echo' && nodes.has(probe.peer));
    return probe.network === 'pod' && touches && (probe.kind === 'report' || read.gotNoReply(each));
  });
  return judge(allHold(bad(failure), areAlive, good(hostsToReplicas(scene, failure))), ours, () =>
    tell(scene, [...nodes].sort(), false, [
      silent[0] && `the pod agents on ${list(nodesOf(silent))} answer their own node, yet cannot report`,
      deaf[0] && `the pod agents on ${list(nodesOf(deaf))} reach no DNS replica`,
      'host agents reach DNS replicas on other nodes, over the same pod network',
    ]),
  );
}

function toUnusedPort(pairs: Pairs) {
  return pairs.slice(0, UNUSED_PORT_PAIRS).map((failure) => {
    const { peer: node, address } = failure.probe;
    const target = { node, network: 'pod', address, port: UNUSED_PORT } as const;
    return { failure, probe: connectProbe(failure.probe, target, 'unused-port') };
  });
}

/** Does anything else get through where the echoes do not, in the same direction? */
function otherTraffic(scene: Scene, pairs: Pairs): Reading {
  const toReplicas = queriesAcross(scene, pairs);
  const controls = toReplicas.length > 0 ? fewOf(toReplicas) : toUnusedPort(pairs);
  return anyOf(controls.map(({ probe, failure }) => read.control(scene, probe, failure)));
}

function echoesBlocked(scene: Scene, cut: read.Cut): Verdict[] {
  // With every node blamed, the few pairs that end at a replica speak for all.
  const everywhere = cut.working.size === 0 ? otherTraffic(scene, sideOf(scene, cut).pairs) : UNTESTABLE;
  /** The echoes at these nodes, and the other failures that `also` picks. */
  function echoesAnd({ nodes }: Side, also: (failure: Failure, isAtBlamed: boolean) => boolean): Failure[] {
    const ours = new Set(nodes);
    return scene.failures.filter((failure) => {
      const { probe } = failure;
      const isEcho = probe.kind === 'echo' && probe.network === 'pod' && !read.isLapse(failure);
      return (isEcho && (ours.has(probe.node) || ours.has(probe.peer))) || also(failure, ours.has(probe.node));
    });
  }
  // One agent may be shut in altogether, while other pods reach the replica beside it.
  const isShutIn = (failure: Failure): boolean =>
    failure.probe.kind === 'report' ||
    (failure.probe.kind === 'dns' && read.gotNoReply(failure) && !reachesDns(scene, failure.probe.node));
  return judgeCut(scene, {
    holds: (pairs) => good(anyOf([everywhere, otherTraffic(scene, pairs)])),
    claims: (side) =>
      echoesAnd(side, (each, isAtBlamed) => isAtBlamed && each.probe.network === 'pod' && isShutIn(each)),
    holdsUp: (side) => echoesAnd(side, read.gotNoReply),
    tell(side) {
      const othersPass = isGood(anyOf(toUnusedPort(side.pairs).map(({ probe }) => read.renewed(scene, probe))));
      return tell(scene, side.nodes, othersPass, [
        ...cutEvidence(scene, side),
        cut.note,
        `${othersPass ? `TCP port ${UNUSED_PORT}` : 'DNS'} is answered along the same paths`,
      ]);
    },
  });
}

export const probeBlocked: Cause = {
  code: 'probe-blocked',
  after: ['node-path-blocked', 'pod-route-missing', 'pod-ports-filtered'],
  perFamily: true,
  diagnose(scene) {
    const everything = scene.failures.length > 0 ? allTrafficBlocked(scene) : [];
    const cut = everything.length === 0 && read.cut(scene);
    return cut ? echoesBlocked(scene, cut) : everything;
  },
};
