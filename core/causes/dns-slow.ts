import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import { type DnsProbe, server } from '../kinds/index.ts';
import { awaited, cover, isBad, isUnknown, present, read, type Scene, type Verdict } from '../readings/index.ts';
import { type Cause, describeNodes } from '../reasoning/index.ts';
import { isStandalone } from '../topology/standalone.ts';
import { upstreamsOf } from '../topology/upstreams.ts';

type Paces = ReturnType<typeof read.paces>;

const isDirect = (probe: DnsProbe): boolean => probe.server.role === 'replica';
const hasAny = ({ probes }: read.Paced): boolean => probes.length > 0;

/** An echo along the same path tells the network's delay from the replica's. */
function slowReplicas(scene: Scene, { bad: slow, good: fast }: Paces): Verdict[] {
  const network = read.networkPace(scene, slow);
  if (isUnknown(network)) return awaited();
  const replicas = slow.probes.map((probe) => probe.server);
  const addresses = new Set(replicas.map(({ address }) => address));
  const forAllAskers = !isBad(network) && !fast.probes.some((probe) => addresses.has(probe.server.address));
  const { nodes, note, tied } = forAllAskers
    ? { nodes: distinct(replicas.map(({ node }) => node)), tied: false }
    : cover(network.pairs ?? []);
  const where = describeNodes(scene, nodes.sort());
  const path = isBad(network)
    ? `the network to and from ${where}`
    : `something at ${where} that holds up only DNS packets`;
  return present([], {
    severity: 'warning',
    subject: 'cluster',
    nodes,
    tied,
    summary: `Lookups of cluster names take about ${slow.typical()} on some paths. The delay comes from ${forAllAskers ? `DNS ${list(replicas.map(server))} itself` : path}.`,
    evidence: distinct([
      `slow queries to replicas: ${slow.line()}`,
      `echoes along the same paths: ${network.line()}`,
      hasAny(fast) ? `other queries to replicas: ${fast.line()}` : undefined,
      note,
    ]),
    fix: forAllAskers
      ? `Check the DNS pods on ${where} for CPU throttling and load. Raise their CPU limit, or add replicas.`
      : `Look for a saturated link or CPU, or traffic shaping (tc qdisc), on ${where}.`,
  });
}

function slowNameservers(scene: Scene, slow: read.Paced, direct: read.Paced): Statement {
  const nodes = distinct(slow.probes.map(({ node }) => node)).sort();
  const where = describeNodes(scene, nodes);
  const servers = list(slow.probes.map((probe) => server(probe.server)));
  return {
    severity: 'warning',
    subject: 'cluster',
    nodes,
    summary: `Lookups of cluster names take about ${slow.typical()} on ${where}. The delay comes from ${servers}, or the path to it.`,
    evidence: [`via ${servers}: ${slow.line()}`, `straight to the replicas: ${direct.line()}`],
    fix: `Check the node's DNS cache on ${where}, if there is one, and the node's CPU.`,
  };
}

function slowUpstream(scene: Scene, { bad: slow, good: fast }: Paces, cluster: read.Paced): Statement {
  const direct = slow.probes.filter(isDirect);
  const names = distinct(direct.flatMap((probe) => upstreamsOf(scene, probe.server)));
  const slowAt = slow.probes.map((probe) => (direct.length > 0 ? probe.server.node : probe.node));
  const nodes = fast.probes.some(isDirect) ? distinct(slowAt).sort() : [];
  return {
    severity: 'warning',
    subject: 'upstream',
    nodes,
    names,
    summary: `Uncached outside names take about ${slow.typical()}${nodes.length > 0 ? ` through ${list(nodes)}` : ''}. The delay comes from the upstream${names.length > 0 ? ` (${list(names)})` : ''}, or the path to it.`,
    evidence: [`uncached outside names: ${slow.line()}`, `cluster names: ${cluster.line()}`],
    fix: 'Check the upstream resolver for load and rate limits, or forward to a nearer one. A longer cache hides some of the delay.',
  };
}

export const dnsSlow: Cause = {
  code: 'dns-slow',
  after: ['packet-loss', 'service-proxy-broken', 'dns-upstream-timeout'],
  holdRounds: 3,
  diagnose(scene) {
    if (isStandalone(scene.topology)) return [];
    // An overloaded replica is slow as well, and has a finding of its own.
    if (read.overloads(scene).some(isBad)) return [];
    const direct = read.paces(scene, 'cluster', (probe) => probe.transport === 'udp' && isDirect(probe));
    if (hasAny(direct.unknown)) return awaited();
    if (hasAny(direct.bad)) return slowReplicas(scene, direct);

    const own = read.paces(scene, 'cluster', (probe) => probe.transport === 'udp' && !isDirect(probe));
    if (hasAny(own.unknown) || (hasAny(own.bad) && read.someReplicaIsUntimed(scene))) return awaited();
    // The paths through the Service still hold the slow replies of a replica that has just recovered.
    if (hasAny(own.bad) && !read.isSlowSinceRecovery(scene, own.bad, direct.good)) return awaited();
    if (hasAny(own.bad)) return present([], slowNameservers(scene, own.bad, direct.good));

    const outside = read.paces(scene, 'outside', () => true);
    // Through the Service, one slow replica of several makes a path slow only now and then, so it stays in doubt.
    const onlyDirectCount = hasAny(outside.bad) && hasAny(direct.good);
    if (outside.unknown.probes.some((probe) => !onlyDirectCount || isDirect(probe))) return awaited();
    return hasAny(outside.bad) ? present([], slowUpstream(scene, outside, own.good)) : [];
  },
};
