import { distinct, least } from '../../basics/collections.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { isNoReply } from '../../probes/fault.ts';
import type { DnsProbe } from '../../probes/probe.ts';
import { membersOn } from '../../topology/topology.ts';
import { cover, type Pair } from '../blame.ts';
import { type Cause, pending, present } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { isNodeCache } from '../nameservers.ts';
import { askingReplicas, gotNoReply, replicasBehind } from '../travel.ts';
import { type Check, dnsFailures, type Failure, lookupFailures, type View } from '../view.ts';
import { faults, tally, tallyOf } from '../words.ts';

const ASKERS_EXAMINED = 4;
const BYSTANDERS = 2;
const REPLICAS_ASKED = 4;
const LASTING = 6;

function overUdp({ topology }: View, probe: DnsProbe): DnsProbe | undefined {
  return topology.dns.question && dnsProbe(probe, probe.server, topology.dns.question);
}

/** Straight to the replicas, from failing nodes and from others. That shows whether it is the asker or the replica. */
function survey(view: View, failures: Failure<DnsProbe>[], first: Failure): { probe: DnsProbe; check: Check }[] {
  // Through the Service, a blocked replica fails now one node, now another. Following them would never end.
  const lasting = failures.filter(({ probe, series }) => probe.server.role === 'replica' || series.failures >= LASTING);
  const failing = distinct((lasting.length > 0 ? lasting : failures).map(({ probe }) => probe.node)).sort();
  const others = membersOn(view.topology, 'pod').filter(({ node, reporting }) => reporting && !failing.includes(node));
  const askers = [...failing.slice(0, ASKERS_EXAMINED), ...others.slice(0, BYSTANDERS).map(({ node }) => node)];
  const suspected = failures
    .map(({ probe }) => probe)
    .filter(({ server }) => server.role === 'replica')
    .slice(0, REPLICAS_ASKED);
  const probes = askers.flatMap((node) => {
    const from = { node, network: 'pod' } as const;
    return [
      ...askingReplicas(view, from, REPLICAS_ASKED, 'tcp'),
      ...suspected.map(({ server, purpose, name, type, expected }) =>
        dnsProbe(from, server, { purpose, name, type, expected }, 'tcp'),
      ),
    ];
  });
  return (
    [...new Map(probes.map((probe) => [probe.id, probe])).values()]
      .map((probe) => ({ probe, check: view.check(probe, first) }))
      // A path on which UDP fails too has another fault.
      .filter(({ probe, check }) => check === 'works' || view.check(overUdp(view, probe), first) !== 'fails')
  );
}

export const dnsTcpBlocked: Cause = {
  code: 'dns-tcp-blocked',
  holdRounds: 1,
  diagnose(view) {
    const failures = dnsFailures(view, 'cluster').filter(
      ({ probe, last }) => probe.transport === 'tcp' && isNoReply(last.fault),
    );
    const checked = failures
      .filter(({ series }) => series.failures > 1)
      .sort((a, b) => b.series.failures - a.series.failures)
      .slice(0, 2 * ASKERS_EXAMINED)
      .map((failure) => ({ failure, udp: view.check(overUdp(view, failure.probe), failure) }))
      .filter(({ udp }) => udp !== 'fails');
    const first = checked[0]?.failure;
    if (!first) return [];

    const paths = survey(view, failures, first);
    const broken = paths.filter(({ check }) => check === 'fails').map(({ probe }) => probe);
    const cut = new Set(broken.map(({ node }) => node));
    const claims = lookupFailures(view).filter((failure) => {
      const { probe, last } = failure;
      if (!gotNoReply(failure) || replicasBehind(view, probe).length === 0) return false;
      // A node's cache asks the replicas over TCP.
      return (
        (probe.kind === 'dns' && probe.transport === 'tcp') ||
        last.answer?.truncated ||
        (cut.has(probe.node) && probe.server.role === 'nameserver' && isNodeCache(view, probe))
      );
    });
    const proven = checked
      .filter(({ failure, udp }) => failure.confirmed && udp === 'works')
      .map(({ failure }) => failure);
    if (proven.length === 0 || paths.some(({ check }) => check === 'unknown')) return [pending(claims)];

    // Where the replicas take TCP, it is lost at the Service address. Where none does, every node is affected.
    const pairs = broken.map(({ node, server }): Pair => [node, server.node ?? node]);
    const partly = broken.length > 0 && paths.some(({ check }) => check === 'works');
    const { nodes, note, tied } = partly
      ? cover(pairs)
      : {
          nodes: distinct([...cut, ...failures.filter(({ confirmed }) => confirmed).map(({ probe }) => probe.node)]),
          note: undefined,
          tied: false,
        };
    const where = describeNodes(view, nodes.sort());
    const since = least(proven.map((failure) => failure.since));
    return [
      present(claims, {
        severity: claims.some(({ probe, confirmed }) => confirmed && probe.kind === 'dns' && probe.transport === 'udp')
          ? 'critical'
          : 'warning',
        nodes,
        tied,
        summary: `Cluster DNS answers over UDP but not over TCP on ${where}, so answers too large for one packet fail.`,
        evidence: distinct([
          `over TCP: ${tallyOf(proven)} (${faults(proven)})`,
          `over UDP, same paths: ${tally(proven.flatMap(({ probe }) => overUdp(view, probe) ?? []).map(view.peek), since)}`,
          broken.length === 0 ? 'the replicas answer over TCP when they are asked directly' : undefined,
          note,
        ]),
        fix:
          broken.length === 0
            ? `Check that cluster DNS's Service, and any cache in front of it, has port 53 for TCP, and that no firewall on ${where} drops it.`
            : `Allow TCP to the DNS pods' port in the firewall, security group or NetworkPolicy that applies to ${where}.`,
      }),
    ];
  },
};
