import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import type { Origin } from '../../cluster/origin.ts';
import { connectProbe } from '../../kinds/connect.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { echoProbe } from '../../kinds/echo.ts';
import type { DnsServer, EchoProbe } from '../../probes/probe.ts';
import { memberAt, membersOn } from '../../topology/topology.ts';
import { type Cause, pending, present, type Verdict } from '../cause.ts';
import { type Cut, cutEvidence, describeNodes, examinedPairs, failuresAt, findCut, sortNodes } from '../cut.ts';
import { gotNoReply } from '../travel.ts';
import { anyWorks, type Check, dnsFailures, type Failure, failuresOf, type View } from '../view.ts';

// Discard: no agent listens there, so its kernel answers with a reset.
const UNUSED_PORT = 9;
const REPLICAS_EXAMINED = 3;
// Agents that were never heard from may still be looking for an aggregator that has just started, or waiting
// for its new CA, which a kubelet takes up to 90 s to deliver.
const FIRST_CONTACT_ROUNDS = 20;

function blocked(view: View, claims: Failure[], nodes: string[], evidence: string[]): Verdict {
  return present(claims, {
    severity: 'warning',
    nodes,
    summary: `Only whydns's own traffic is blocked, on ${describeNodes(view, nodes)}: other pods' traffic passes, but whydns cannot check the pod network there.`,
    evidence,
    fix: `Let the pods in namespace ${view.inventory.namespace} reach each other, cluster DNS and their nodes. Look for a cluster-wide default-deny policy, which the NetworkPolicy that comes with whydns cannot override.`,
  });
}

function ask(view: View, from: Origin | undefined, replica: DnsServer, failure: Failure): Check {
  const { question } = view.topology.dns;
  const transport = failure.probe.kind === 'echo' ? failure.probe.transport : 'udp';
  return view.check(from && question && dnsProbe(from, replica, question, transport), failure);
}

/** A host on another node reaches a replica over the pod network, and no policy on our pods applies to it. */
function hostsReachReplicas(view: View, failure: Failure): Check[] {
  const hosts = membersOn(view.topology, 'host').filter(({ reporting }) => reporting);
  return view.topology.dns.replicas.slice(0, REPLICAS_EXAMINED).map((replica) =>
    ask(
      view,
      hosts.find(({ node }) => node !== replica.node),
      replica,
      failure,
    ),
  );
}

/** Our pods reach no replica, not even beside them, or cannot so much as report. */
function allTrafficBlocked(view: View): Verdict | undefined {
  const pods = membersOn(view.topology, 'pod');
  const silent = failuresOf(view, 'report').filter(({ probe }) => {
    const member = memberAt(view.topology, probe.node, probe.network);
    const hadTime = member?.state || view.now - view.startedAt > FIRST_CONTACT_ROUNDS * view.settings.roundMs;
    return probe.network === 'pod' && member?.echo && hadTime;
  });
  const deaf = dnsFailures(view, 'cluster').filter(
    (failure) => failure.probe.server.role === 'replica' && gotNoReply(failure),
  );
  if ((silent.length + deaf.length) * 2 <= pods.length) return undefined;
  const answered = new Set(
    view
      .planned('dns cluster')
      .flatMap(({ probe, failures, lastOkAt }) =>
        probe.network === 'pod' && probe.server.role === 'replica' && failures === 0 && lastOkAt ? [probe.node] : [],
      ),
  );
  const signs = [...silent, ...deaf.filter(({ probe }) => !answered.has(probe.node))];
  const nodes = distinct(signs.map(({ probe }) => probe.node)).sort();
  // A policy covers the namespace, so it shows on most nodes and spares no agent beside a replica.
  const spared = view.topology.dns.replicas.some(
    ({ node }) => node !== undefined && memberAt(view.topology, node, 'pod')?.reporting && answered.has(node),
  );
  const failure = signs.find(({ confirmed }) => confirmed) ?? signs[0];
  if (!failure || nodes.length * 2 <= pods.length || spared) return undefined;

  const alive = examinedPairs(silent).map((each) => {
    const echo = memberAt(view.topology, each.probe.node, 'pod')?.echo;
    return view.check(echo && echoProbe({ node: each.probe.node, network: 'host' }, echo, 'udp'), each);
  });
  const checks = [anyWorks(hostsReachReplicas(view, failure)), ...(silent.length > 0 ? [anyWorks(alive)] : [])];
  if (checks.includes('fails') || checks.includes('untested')) return undefined;

  const affected = new Set(nodes);
  const ours = view.failures.filter((each) => {
    const { probe } = each;
    const touches = affected.has(probe.node) || (probe.kind === 'echo' && affected.has(probe.peer));
    return probe.network === 'pod' && touches && (probe.kind === 'report' || gotNoReply(each));
  });
  if (!failure.confirmed || checks.includes('unknown')) return pending(ours);
  return blocked(
    view,
    ours,
    nodes,
    distinct([
      silent.length > 0
        ? `the pod agents on ${list(silent.map(({ probe }) => probe.node))} answer their own node, yet cannot report`
        : undefined,
      deaf.length > 0
        ? `the pod agents on ${list(deaf.map(({ probe }) => probe.node))} reach no DNS replica`
        : undefined,
      'host agents reach DNS replicas on other nodes, over the same pod network',
    ]),
  );
}

/** Whether anything else gets through where the echoes do not, in the same direction. */
function otherTraffic(view: View, failures: Failure<EchoProbe>[]): Check {
  const witnessed = failures.flatMap((failure) => {
    const replica = view.topology.dns.replicas.find(({ node }) => node === failure.probe.peer);
    return replica ? [{ failure, replica }] : [];
  });
  if (witnessed.length > 0) {
    return anyWorks(examinedPairs(witnessed).map(({ failure, replica }) => ask(view, failure.probe, replica, failure)));
  }
  return anyWorks(
    examinedPairs(failures).map((failure) => {
      const { peer, address } = failure.probe;
      const target = { node: peer, network: 'pod', address, port: UNUSED_PORT } as const;
      return view.check(connectProbe(failure.probe, target, 'unused-port'), failure);
    }),
  );
}

function echoesBlocked(view: View, cut: Cut): Verdict[] {
  // With every node blamed, the few pairs that end at a replica speak for all.
  const everywhere = cut.working.size === 0 ? otherTraffic(view, failuresAt(cut, [...cut.blamed.keys()])) : 'untested';
  const { works: nodes, unknown } = sortNodes(cut, (failures) => anyWorks([everywhere, otherTraffic(view, failures)]));
  const ours = new Set([...nodes, ...unknown]);
  const touches = (node: string, peer: string): boolean => ours.has(node) || ours.has(peer);
  const echoes = failuresOf(view, 'echo').filter(
    ({ probe }) => probe.network === 'pod' && touches(probe.node, probe.peer),
  );
  if (unknown.length > 0)
    return [pending(view.failures.filter((each) => echoes.some((echo) => echo === each) || gotNoReply(each)))];
  if (nodes.length === 0) return [];

  // One agent may be shut in altogether, while other pods reach the replica beside it.
  const shutIn = view.failures.filter(
    (each) =>
      each.probe.network === 'pod' &&
      ours.has(each.probe.node) &&
      (each.probe.kind === 'report' ||
        (each.probe.kind === 'dns' && gotNoReply(each) && !reachesDns(view, each.probe.node))),
  );
  const evidence = [...cutEvidence(view, cut, nodes), 'other pod traffic along the same paths is answered'];
  return [blocked(view, [...echoes, ...shutIn], nodes, evidence)];
}

function reachesDns(view: View, node: string): boolean {
  const { question, replicas } = view.topology.dns;
  const from = { node, network: 'pod' } as const;
  return replicas.some((replica) => question && view.peek(dnsProbe(from, replica, question))?.failures === 0);
}

export const probeBlocked: Cause = {
  code: 'probe-blocked',
  holdRounds: 1,
  diagnose(view) {
    if (view.failures.length === 0) return [];
    const everything = allTrafficBlocked(view);
    if (everything) return [everything];
    const cut = findCut(view);
    return cut ? echoesBlocked(view, cut) : [];
  },
};
