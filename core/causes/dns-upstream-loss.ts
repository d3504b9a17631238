import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { isUnresolved, leavesCluster, server } from '../kinds/index.ts';
import { awaited, isBad, isUnknown, present, read } from '../readings/index.ts';
import { type Cause, clusterNameOnSamePath, describeNodes } from '../reasoning/index.ts';
import { upstreamsOf } from '../topology/upstreams.ts';

export const dnsUpstreamLoss: Cause = {
  code: 'dns-upstream-loss',
  after: ['packet-loss', 'pod-egress-blocked', 'dns-replica-stale'],
  holdRounds: 2,
  diagnose(scene) {
    const losses = read.upstreamLosses(scene);
    // Cluster names take the same way to the replica. If they are lost too, the upstream is not the reason.
    const examined = losses
      .filter((loss) => loss.lost > 1)
      .map((loss) => ({
        loss,
        inside: loss.paths.map((probe) => read.loss(scene, clusterNameOnSamePath(scene, probe))),
      }))
      .filter(({ loss, inside }) => isBad(loss) && !inside.some(isBad));
    const proven = examined.filter(({ inside }) => !inside.some(isUnknown));
    const waiting = losses.some(isUnknown) || proven.length < examined.length ? awaited() : [];
    if (proven.length === 0) return waiting;

    const replicas = proven.flatMap(({ loss }) => loss.paths[0]?.server ?? []);
    const nodes = distinct(replicas.map(({ node }) => node)).sort();
    const upstreams = distinct(replicas.flatMap((replica) => upstreamsOf(scene, replica)));
    const addresses = new Set(replicas.map(({ address }) => address));
    // Hosts mostly ask the same upstream, and lose their share too.
    const isShared = replicas.length > 1 || scene.topology.dns.replicas.length === 1;
    const claims = read.lookupFailures(scene).filter((failure) => {
      const { probe, fault } = failure;
      if (!isUnresolved(fault) || (probe.kind === 'dns' && !leavesCluster(probe))) return false;
      const isBehind = read.replicasBehind(scene, probe).some(({ address }) => addresses.has(address));
      return isBehind || isShared || nodes.includes(probe.node);
    });
    const where = describeNodes(scene, nodes);
    const share = read.percent(read.lossOver(proven.map(({ loss }) => loss)));
    const found = present(claims, {
      severity: 'warning',
      nodes,
      summary: `About ${share} of the uncached queries from DNS ${list(replicas.map(server))} to the upstream${upstreams[0] ? ` (${list(upstreams)})` : ''} are lost, so those lookups take 2 s longer or fail.`,
      evidence: [
        ...proven.map(({ loss }, index) => `uncached outside names at ${replicas[index]?.pod}: ${loss.line()}`),
        `cluster names, same paths: ${read.lossOver(proven.flatMap(({ inside }) => inside)).line()}`,
      ],
      fix: `Look for a rate limit at the upstream or on the network interface of ${where} (on AWS, linklocal_allowance_exceeded in ethtool -S), and for loss on the way. Spreading the replicas over more nodes, or caching for longer, lowers the rate from each.`,
    });
    return [...waiting, ...found];
  },
};
