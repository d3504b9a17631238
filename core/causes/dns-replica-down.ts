import { distinct, groupBy } from '../basics/collections.ts';
import { command, endingIn } from '../basics/shell.ts';
import { list, share } from '../basics/words.ts';
import { type DnsProbe, server } from '../kinds/index.ts';
import type { Failure, Holds, Scene } from '../readings/index.ts';
import { allHold, anyOf, isGood, notBad, notGood, pending, present, read, remark } from '../readings/index.ts';
import { type Cause, clusterName } from '../reasoning/index.ts';
import { memberAt, membersOn } from '../topology/topology.ts';

const ASKERS_EXAMINED = 4;
const PODS_NAMED = 5;

interface Suspect {
  replica: DnsProbe['server'];
  holds: Holds;
  /** Nothing shows that its askers can reach any pod beyond their own node. */
  mayBeCutOff: boolean;
  evidence(): string[];
}

/** A node that is alone with whydns has no echo to send, so only a reply from another node's replica clears it. */
function mayBeCutOff(scene: Scene, first: Failure<DnsProbe>): boolean {
  const { node, server: replica } = first.probe;
  const isAlone = membersOn(scene.topology, 'pod').every((member) => member.node === node);
  if (!isAlone || replica.node === undefined || replica.node === node) return false;
  const isFar = ({ server: asked, transport }: DnsProbe): boolean =>
    asked.role === 'replica' && asked.node !== node && transport === 'udp';
  const others = read.soundest(scene, 'cluster', ASKERS_EXAMINED, isFar);
  return !others.some((probe) => isGood(read.getsThrough(scene, probe, first)));
}

function examine(scene: Scene, failures: Failure<DnsProbe>[], first: Failure<DnsProbe>): Suspect {
  const replica = first.probe.server;
  const fromBeside = clusterName(scene, memberAt(scene.topology, replica.node, 'pod'), replica);
  const askers = distinct([...read.soundestAt(scene, replica.address, ASKERS_EXAMINED), fromBeside]);
  const anyAsker = anyOf(askers.map((probe) => read.getsThrough(scene, probe, first)));
  const remote = failures.filter(({ probe }) => probe.node !== replica.node).slice(0, ASKERS_EXAMINED);
  const itsNode = anyOf(
    remote.map((each) => read.getsThrough(scene, read.podEcho(scene, each.probe, replica.node), each)),
  );
  return {
    replica,
    holds: allHold(notGood(anyAsker), notBad(itsNode)),
    mayBeCutOff: mayBeCutOff(scene, first),
    evidence: () => [
      `${server(replica)}, asked from ${list(failures.map(({ probe }) => probe.node))}: ${read.lineOf(failures)}`,
      isGood(itsNode)
        ? `another pod on ${replica.node} answers the same nodes`
        : 'no other pod on its node could be tried from afar, so the fault may be that of the node',
    ],
  };
}

function cutOrDeaf(suspects: Suspect[], failures: Failure<DnsProbe>[]): Parameters<typeof remark>[0] {
  const asker = failures[0]?.probe.node;
  return {
    check: 'DNS replicas on other nodes',
    reason: `Pods on ${asker} get no reply from DNS ${list(suspects.map(({ replica }) => server(replica)))}. No agent runs on another node, so whydns cannot tell whether the pod network of ${asker} is cut or cluster DNS is down.`,
    nodes: distinct(suspects.map(({ replica }) => replica.node)).sort(),
  };
}

export const dnsReplicaDown: Cause = {
  code: 'dns-replica-down',
  after: ['overlay-broken', 'mtu-blackhole', 'dns-no-endpoints', 'dns-config-broken'],
  // Replicas that are deaf for 12 s, as while they restart, leave only a blip.
  holdRounds: 1.2,
  perFamily: true,
  diagnose(scene) {
    const unanswered = read.silentOver(scene, 'udp').filter(({ probe }) => probe.server.role === 'replica');
    const examined = [...groupBy(unanswered, ({ probe }) => probe.server.address).values()].flatMap((failures) => {
      const first = failures.find(read.isRepeated);
      return first ? examine(scene, failures, first) : [];
    });
    if (examined.length === 0) return [];
    const lostAt = (suspects: Suspect[]): Failure[] =>
      read.lostThrough(scene, new Set(suspects.map(({ replica }) => replica.address)));
    // A replica that is still in doubt does not hold up the others.
    const untellable = examined.filter((each) => each.holds === 'yes' && each.mayBeCutOff);
    const waiting = [
      ...pending(lostAt([...examined.filter(({ holds }) => holds === 'maybe'), ...untellable])),
      ...(untellable.length > 0 ? remark(cutOrDeaf(untellable, unanswered)) : []),
    ];
    const down = examined.filter((each) => each.holds === 'yes' && !each.mayBeCutOff);
    if (down.length === 0) return waiting;

    const replicas = down.map(({ replica }) => replica);
    const { service, replicas: all } = scene.topology.dns;
    const verb = replicas.length === 1 ? 'is Ready but answers' : 'are Ready but answer';
    const pods = replicas.slice(0, PODS_NAMED).map(({ pod }) => pod ?? '');
    // Replicas seldom hang together, and new ones would meet the same rule or Corefile.
    const advice =
      replicas.length > 1 && replicas.length === all.length
        ? {
            fix: `All replicas fail alike, so look first for a NetworkPolicy in ${service?.namespace} or a firewall rule on their DNS port, and for an acl or bind line in the Corefile. Only then replace one pod, to see whether that helps.`,
          }
        : endingIn(
            'Replace it. If the new pod is deaf too, look for a firewall rule or NetworkPolicy on its DNS port. To replace it, run',
            command`kubectl -n ${service?.namespace} delete pod ${pods}`,
          );
    const found = present(lostAt(down), {
      severity: 'critical',
      nodes: distinct(replicas.map(({ node }) => node)).sort(),
      summary: `DNS ${list(replicas.map(server))} ${verb} nobody, so ${share(replicas.length / all.length)} cluster DNS lookups fail.`,
      evidence: down.flatMap((each) => each.evidence()),
      ...advice,
    });
    return [...waiting, ...found];
  },
};
