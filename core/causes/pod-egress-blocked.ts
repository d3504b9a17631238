import { distinct, groupBy } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { type DnsProbe, dnsProbe, isLookup, isUnresolved, leavesCluster, server } from '../kinds/index.ts';
import type { Failure, Holds, Reading, Scene, Verdict } from '../readings/index.ts';
import {
  allHold,
  anyHolds,
  bad,
  good,
  impossible,
  isBad,
  isGood,
  pending,
  read,
  remark,
  UNKNOWN,
} from '../readings/index.ts';
import { type Cause, judgeNodes } from '../reasoning/index.ts';
import { podRangeOverlap } from '../topology/pod-ranges.ts';
import { poolOf } from '../topology/topology.ts';
import { sharedUpstream } from '../topology/upstreams.ts';
import { nodesWithLoneResolver } from '../topology/vouched.ts';

const NODES_HURRIED = 4;
const REPLICAS_ASKED = 4;
const CHECK = 'egress from pods';

/** Whether this is a pod's own attempt to reach something beyond the cluster's nodes. */
function goesOut({ probe, fault }: Failure): boolean {
  if (probe.network !== 'pod') return false;
  if (probe.kind === 'connect') return probe.target === 'api' || probe.target === 'ingress';
  if (probe.kind === 'dns') return probe.purpose === 'egress';
  return (probe.kind === 'host' || probe.kind === 'target') && !isUnresolved(fault);
}

/** The lookups that a replica on one of these nodes would have had to forward. */
function forwardedFrom(scene: Scene, nodes: Pick<Set<string>, 'has'>): Failure[] {
  return read
    .lookupFailures(scene)
    .filter(({ probe, fault }) => isUnresolved(fault) && (probe.kind !== 'dns' || leavesCluster(probe)))
    .filter(({ probe }) => read.replicasBehind(scene, probe).some(({ node }) => nodes.has(node ?? '')));
}

/** A replica may live on through UDP flows that began before the fault. Over TCP it has to start a new one. */
function replicasAreCutOff(scene: Scene): Holds {
  const isDirect = ({ server }: DnsProbe): boolean => server.role === 'replica';
  const failures = [...read.dnsFailures(scene, 'outside'), ...read.dnsFailures(scene, 'outside-tcp')];
  const [first] = read.longestFirst(failures.filter(({ probe }) => isDirect(probe)));
  const overTcp = first ? read.queries(scene, 'outside-tcp', isDirect).slice(0, REPLICAS_ASKED) : [];
  return first ? allHold(bad(first), ...overTcp.map((probe) => bad(read.control(scene, probe, first)))) : 'no';
}

function fromHost(scene: Scene, failure: Failure<DnsProbe>): Reading {
  const { node, server: upstream, name, type } = failure.probe;
  const probe = dnsProbe({ node, network: 'host' }, upstream, { purpose: 'host-outside', name, type });
  return read.control(scene, probe, failure);
}

/** Gives the failures that may be a fault. Where no node's pods get out and DNS still works, that is taken as meant. */
function suspectsAmong(scene: Scene, lost: Failure<DnsProbe>[]): Map<Failure<DnsProbe>, [Holds, Reading]> {
  const suspects: ReturnType<typeof suspectsAmong> = new Map();
  for (const inPool of groupBy(lost, ({ probe }) => poolOf(scene.topology, scene.settings, probe.node)).values()) {
    const [first] = read.longestFirst(inPool);
    if (!first) continue;
    const elsewhere = read.egressElsewhere(scene, first);
    const isFault = isGood(elsewhere) ? 'yes' : anyHolds([good(elsewhere), replicasAreCutOff(scene)]);
    // In an outage of the upstream, asking one host is enough.
    if (isFault === 'no' || (!isGood(elsewhere) && isBad(fromHost(scene, first)))) continue;
    for (const failure of inPool) suspects.set(failure, [isFault, elsewhere]);
  }
  return suspects;
}

function judgeSuspects(scene: Scene, suspects: ReturnType<typeof suspectsAmong>): Verdict[] {
  return judgeNodes(scene, {
    suspects: [...suspects.keys()],
    test(failure) {
      const [isFault = 'no', elsewhere] = suspects.get(failure) ?? [];
      // After an outage, old failures wait to be repeated, and asking their hosts would only delay that.
      const host = isFault === 'yes' ? fromHost(scene, failure) : UNKNOWN;
      return { holds: allHold(bad(failure), good(host), isFault), host, elsewhere };
    },
    claims: (nodes) => [
      ...scene.failures.filter((failure) => nodes.has(failure.probe.node) && goesOut(failure)),
      ...forwardedFrom(scene, nodes),
    ],
    tell({ where, failures, proofs: [proof] }) {
      const upstreams = list(failures.map(({ probe }) => probe.server.address));
      const forwarded = forwardedFrom(scene, new Set([...suspects.keys()].map(({ probe }) => probe.node)));
      const replicas = forwarded.flatMap(({ probe }) =>
        isLookup(probe) && probe.server.role === 'replica' ? server(probe.server) : [],
      );
      const othersGetOut = proof?.elsewhere && isGood(proof.elsewhere);
      // An overlap would stop the pods of every node.
      const overlap = othersGetOut
        ? undefined
        : podRangeOverlap(scene.topology, failures[0]?.probe.server.address ?? '');
      const reason = overlap
        ? `. Its address ${overlap.certain ? 'lies' : 'seems to lie'} in the range of the pods, so what they send there is taken for traffic between pods`
        : ', so their other traffic out of the cluster is likely to fail too';
      const usualFix = `On ${where}, check that the pods' traffic is masqueraded (iptables -t nat -S POSTROUTING, or nft list ruleset) and that the FORWARD chain lets it out. Then look for an egress policy or a cloud firewall that admits only the nodes' addresses.`;
      return {
        severity: 'critical',
        summary: `Pods on ${where} cannot reach the upstream resolver (${upstreams}), although their node can${reason}.${replicas[0] ? ` DNS ${list(replicas)} cannot forward outside names for the same reason.` : ''}`,
        evidence: distinct([
          `pods straight to ${upstreams}: ${read.lineOf(failures)}`,
          `the host network of ${failures[0]?.probe.node}, to the same server: ${proof?.host.line()}`,
          othersGetOut ? `pods on another node: ${proof.elsewhere?.line()}` : overlap?.line,
        ]),
        fix: overlap
          ? `Compare the resolver's address with the cluster's pod range (kubectl cluster-info dump | grep -m1 cluster-cidr, or the network plugin's settings). If the range covers it, forward cluster DNS to a resolver outside the range for now, and plan a pod range that your network does not use. If it does not: ${usualFix}`
          : usualFix,
      };
    },
  });
}

function noteUnasked(scene: Scene): Verdict[] {
  const nodes = scene.settings.outsideName === null ? [] : nodesWithLoneResolver(scene);
  if (nodes.length === 0 || sharedUpstream(scene)) return [];
  const reason =
    "No other node has reported the same resolver, and whydns sends pods to no address on one agent's word.";
  return remark({ check: CHECK, reason, nodes });
}

export const podEgressBlocked: Cause = {
  code: 'pod-egress-blocked',
  after: ['forwarding-off', 'probe-blocked', 'dns-replica-down'],
  holdRounds: 2,
  diagnose(scene) {
    // In a large cluster a node's turn is slow to come, and what its pods cannot reach may fail long before.
    const hints = scene.failures.filter((failure) => goesOut(failure) && !read.isLapse(failure));
    const outside = read.dnsFailures(scene, 'outside');
    const atReplicas = outside.filter(({ probe }) => probe.server.node === probe.node);
    // Where hosts fail along with pods, the upstream is down or just back, and its small budget is needed for that.
    const isOutage = outside.length > 0 && read.dnsFailures(scene, 'host-outside').length > 1;
    if (!isOutage) read.hurry(scene, 'egress', [...hints, ...atReplicas], NODES_HURRIED);

    const lost = read.dnsFailures(scene, 'egress');
    const suspects = suspectsAmong(scene, isOutage ? [] : lost);
    const verdicts = judgeSuspects(scene, suspects);
    const claimed = new Set(verdicts.flatMap(({ claims }) => claims));
    const rest = lost.filter((failure) => !claimed.has(failure));
    const unconfirmed = rest.filter((failure) => suspects.has(failure) && !isBad(failure));
    const lasting = rest.filter((failure) => !suspects.has(failure) || isBad(failure));
    const reason =
      "A pod's latest query straight to the upstream resolver got no answer. A policy may intend that, or the resolver may not have answered the node either.";
    const nodes = lasting.map(({ probe }) => probe.node).sort();
    return [
      ...verdicts,
      ...pending(unconfirmed),
      ...impossible(lasting, { check: CHECK, reason, nodes }),
      ...noteUnasked(scene),
    ];
  },
};
