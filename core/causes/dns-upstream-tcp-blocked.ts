import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { type DnsProbe, dnsProbe, server } from '../kinds/index.ts';
import type { Failure, Scene } from '../readings/index.ts';
import { allHold, bad, excused, good, isBad, isGood, isUnknown, pending, present, read } from '../readings/index.ts';
import { type Cause, clusterName } from '../reasoning/index.ts';
import { directUpstreams, upstreamsOf } from '../topology/upstreams.ts';

const REPLICAS_EXAMINED = 4;

/** UDP must work along the same path, and TCP as far as the replica. */
function examine(scene: Scene, failure: Failure<DnsProbe>) {
  const { probe } = failure;
  const isViaReplica = probe.server.role === 'replica';
  const question = { purpose: isViaReplica ? 'outside' : 'host-outside', name: probe.name, type: probe.type } as const;
  const udp = read.control(scene, dnsProbe(probe, probe.server, question), failure);
  const inside = isViaReplica && read.control(scene, clusterName(scene, probe, probe.server, 'tcp'), failure);
  return { failure, udp, holds: allHold(bad(failure), good(udp), inside ? good(inside) : 'yes') };
}

/** The host beside the replica asks, which tells an upstream that takes no TCP from a rule that stops only pods. */
function askFromHost(scene: Scene, failure: Failure<DnsProbe>) {
  const { server: replica, purpose, name, type } = failure.probe;
  const direct = replica.role === 'replica' ? directUpstreams(scene, replica) : undefined;
  const [upstream] = direct?.servers ?? [];
  const probe = direct && upstream && dnsProbe(direct.asker, upstream, { purpose, name, type }, 'tcp');
  return probe && read.renewed(scene, probe, failure);
}

export const dnsUpstreamTcpBlocked: Cause = {
  code: 'dns-upstream-tcp-blocked',
  after: ['dns-tcp-blocked', 'dns-upstream-timeout'],
  diagnose(scene) {
    const failures = read.dnsFailures(scene, 'outside-tcp');
    const examined = read.suspects(failures, REPLICAS_EXAMINED).map((failure) => examine(scene, failure));
    const proven = examined.filter(({ holds }) => holds === 'yes');
    const [first] = examined;
    if (!first) return [];
    // What fails over UDP too, or before the replica, has a probe and a cause of its own.
    if (examined.every(({ holds }) => holds === 'no')) return excused(failures);
    if (!examined.some(({ udp }) => isGood(udp))) return pending(failures);
    const host = askFromHost(scene, first.failure);
    const all = read.queries(scene, 'outside-tcp').slice(0, REPLICAS_EXAMINED);
    const others = all.map((probe) => read.control(scene, probe, first.failure));
    if (proven.length === 0 || others.some(isUnknown) || (host && isUnknown(host))) return pending(failures);

    const probes = failures.filter(isBad).map(({ probe }) => probe);
    const nodes = others.some(isGood) ? distinct(probes.map((probe) => probe.server.node ?? probe.node)).sort() : [];
    const upstreams = distinct(
      probes.flatMap(({ server: it }) => (it.role === 'replica' ? upstreamsOf(scene, it) : it.address)),
    );
    const upstream = list(upstreams) || 'the upstream resolver';
    const truncated = read.lookupFailures(scene).filter((each) => each.answer?.truncated && read.gotNoReply(each));
    return present(distinct([...failures, ...truncated]), {
      severity: 'warning',
      nodes,
      names: upstreams,
      summary: `${nodes[0] ? `DNS on ${list(nodes)}` : 'Cluster DNS'} reaches its upstream${upstreams[0] ? ` (${upstream})` : ''} over UDP but not over TCP, so outside names with answers too large for one packet fail.`,
      evidence: distinct([
        `uncached outside names over TCP, at ${list(probes.map((probe) => server(probe.server)))}: ${read.lineOf(proven.map(({ failure }) => failure))}`,
        `over UDP, same paths: ${read.tally(proven.map(({ udp }) => udp))}`,
        host && `over TCP from the replica's node, straight to the upstream: ${host.line()}`,
      ]),
      fix:
        host && isGood(host)
          ? `The node itself gets through, so allow TCP port 53 to ${upstream} in the NetworkPolicy or FORWARD rules that apply to the DNS pods.`
          : `Allow TCP port 53 to ${upstream} in the firewalls and security groups on the way, and check that it listens on TCP.`,
    });
  },
};
