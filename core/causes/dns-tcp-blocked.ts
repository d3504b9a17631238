import { distinct } from '../basics/collections.ts';
import { type DnsProbe, dnsProbe } from '../kinds/index.ts';
import type { Failure, Pair, Reading, Scene } from '../readings/index.ts';
import { cover, isBad, isGood, isUnknown, pending, present, read } from '../readings/index.ts';
import { askingReplicas, clusterNameOnSamePath, whereClusterNameMayWork } from '../reasoning/controls.ts';
import { type Cause, describeNodes, isNodeCache } from '../reasoning/index.ts';
import { membersOn } from '../topology/topology.ts';

const ASKERS_EXAMINED = 4;
const BYSTANDERS = 2;
const REPLICAS_ASKED = 4;

const toReplica = ({ probe }: Failure<DnsProbe>): boolean => probe.server.role === 'replica';

/** Asks the replicas directly, from failing nodes and from others. That shows whether it is the asker or the replica. */
function survey(scene: Scene, failures: Failure<DnsProbe>[], first: Failure): (Reading & { probe: DnsProbe })[] {
  // Through the Service, a blocked replica fails now one node, now another. Following them would never end.
  const lasting = failures.filter((failure) => toReplica(failure) || read.isUnbroken(failure));
  const failing = distinct((lasting.length > 0 ? lasting : failures).map(({ probe }) => probe.node)).sort();
  const others = membersOn(scene.topology, 'pod').filter(({ node, reporting }) => reporting && !failing.includes(node));
  const askers = [...failing.slice(0, ASKERS_EXAMINED), ...others.slice(0, BYSTANDERS).map(({ node }) => node)];
  const suspected = failures.filter(toReplica).slice(0, REPLICAS_ASKED);
  const probes = askers.flatMap((node) => [
    ...askingReplicas(scene, { node, network: 'pod' }, REPLICAS_ASKED, 'tcp'),
    ...suspected.map(({ probe: { server, purpose, name, type, expected } }) =>
      dnsProbe({ node, network: 'pod' }, server, { purpose, name, type, expected }, 'tcp'),
    ),
  ]);
  const unique = [...new Map(probes.map((probe) => [probe.id, probe])).values()];
  const paths = unique.map((probe) => ({ ...read.control(scene, probe, first), probe }));
  // A path on which UDP fails too has another fault.
  return paths.filter(
    (tcp) => isGood(tcp) || !isBad(read.control(scene, clusterNameOnSamePath(scene, tcp.probe), first)),
  );
}

export const dnsTcpBlocked: Cause = {
  code: 'dns-tcp-blocked',
  after: ['overlay-broken', 'dns-replica-down', 'service-proxy-broken'],
  perFamily: true,
  diagnose(scene) {
    const failures = read.silentOver(scene, 'tcp');
    const examined = whereClusterNameMayWork(scene, read.suspects(failures, 2 * ASKERS_EXAMINED));
    if (!examined[0]) return [];

    const paths = survey(scene, failures, examined[0].failure);
    const broken = paths.filter(isBad).map(({ probe }) => probe);
    const askers = new Set(broken.map(({ node }) => node));
    const claims = read.lookupFailures(scene).filter((failure) => {
      const { probe, answer } = failure;
      if (!read.gotNoReply(failure) || read.replicasBehind(scene, probe).length === 0) return false;
      if ((probe.kind === 'dns' && probe.transport === 'tcp') || answer?.truncated) return true;
      // A node's cache asks the replicas over TCP.
      return askers.has(probe.node) && probe.server.role === 'nameserver' && isNodeCache(scene, probe);
    });
    const proven = examined.filter(({ failure, control }) => isBad(failure) && isGood(control));
    if (proven.length === 0 || paths.some(isUnknown)) return pending(claims);

    // Where the replicas take TCP, it is lost at the Service address. Where none does, every node is affected.
    const pairs = broken.map(({ node, server }): Pair => [node, server.node ?? node]);
    const affected = distinct([...askers, ...failures.filter(isBad).map(({ probe }) => probe.node)]);
    const { nodes, note, tied } = pairs[0] && paths.some(isGood) ? cover(pairs) : { nodes: affected, tied: false };
    const where = describeNodes(scene, nodes.sort());
    const udpFailsToo = claims.filter(isBad).some(({ probe }) => probe.kind === 'dns' && probe.transport === 'udp');
    return present(claims, {
      severity: udpFailsToo ? 'critical' : 'warning',
      nodes,
      tied,
      summary: `Cluster DNS answers over UDP but not over TCP on ${where}, so answers too large for one packet fail.`,
      evidence: distinct([
        `over TCP: ${read.lineOf(proven.map(({ failure }) => failure))}`,
        `over UDP, same paths: ${read.tally(proven.map(({ control }) => control))}`,
        broken.length === 0 ? 'the replicas answer over TCP when they are asked directly' : undefined,
        note,
      ]),
      fix:
        broken.length === 0
          ? `Check that cluster DNS's Service, and any cache in front of it, has port 53 for TCP, and that no firewall on ${where} drops it.`
          : `Allow TCP to the DNS pods' port in the firewall, security group or NetworkPolicy that applies to ${where}.`,
    });
  },
};
