// Some firewalls between nodes pass TCP and DNS, and no other UDP. There the TCP echo stands in for the UDP one.
import { agentId } from '../../cluster/origin.ts';
import { type DnsProbe, dnsProbe, type EchoProbe, echoProbe } from '../../kinds/index.ts';
import { memberAt } from '../../topology/topology.ts';
import { failuresOf, silentOver, suspects } from '../base/failures.ts';
import { control } from '../base/path.ts';
import { allHold, bad, good, type Holds } from '../base/reading.ts';
import { ask, type ClosedUdp, type Failure, pathOf, planned, type Scene, SERIES } from '../base/scene.ts';
import { cover, type Pair } from './blame.ts';

const QUERIES_EXAMINED = 6;

export const NO_CLOSED_UDP: ClosedUdp = { paths: new Set(), agents: new Set(), undecided: [] };

/** Is the query lost although TCP passes between the two nodes, and the replica answers on its own? */
function onlyUdpIsLost(scene: Scene, failure: Failure<DnsProbe>): Holds {
  const { topology } = scene;
  const { probe } = failure;
  const beside = memberAt(topology, probe.server.node, 'pod');
  if (!beside?.echo || !topology.dns.question) return 'no';
  const overTcp = control(scene, echoProbe(probe, beside.echo, 'tcp'), failure);
  const nearby = control(scene, dnsProbe(beside, probe.server, topology.dns.question), failure);
  return allHold(bad(failure), good(overTcp), good(nearby));
}

/** Finds the paths on which a UDP echo has never passed and a TCP echo has. */
export function findClosedUdp(scene: Scene): ClosedUdp {
  const neverPassed = failuresOf(scene, 'echo').filter(
    ({ probe, [SERIES]: { lastOkAt } }) =>
      probe.transport === 'udp' && probe.bytes === undefined && lastOkAt === undefined,
  );
  if (neverPassed.length === 0) return NO_CLOSED_UDP;
  const paths = new Set(neverPassed.map(({ probe }) => pathOf(probe)));
  const twins = planned(scene, 'echo').filter(({ probe }) => probe.transport === 'tcp' && paths.has(pathOf(probe)));
  const untried = twins.filter(({ samples }) => samples.length === 0);
  for (const { probe } of untried) ask(scene, probe);
  const awaitedPaths = new Set(untried.map(({ probe }) => pathOf(probe)));
  const undecided: Failure[] = neverPassed.filter(({ probe }) => awaitedPaths.has(pathOf(probe)));
  const open = twins.flatMap(({ probe, lastOkAt }) => (lastOkAt === undefined ? [] : [probe]));
  if (open.length === 0) return { ...NO_CLOSED_UDP, undecided };

  const across = silentOver(scene, 'udp').filter(
    ({ probe: { network, node, server } }) => network === 'pod' && server.role === 'replica' && server.node !== node,
  );
  const examined = suspects(across, QUERIES_EXAMINED).map((failure) => ({
    failure,
    pair: [failure.probe.node, failure.probe.server.node ?? ''] as Pair,
    holds: onlyUdpIsLost(scene, failure),
  }));
  const touches = (nodes: string[], { node, peer, network }: EchoProbe): boolean =>
    network === 'pod' && (nodes.includes(node) || nodes.includes(peer));
  // TCP echoes run seldom, so a lost query is the first sign of a cut.
  const troubled = examined.flatMap(({ pair }) => pair);
  for (const probe of open) if (touches(troubled, probe)) ask(scene, probe);
  // Where DNS is lost too, UDP as a whole is broken, and that is a fault.
  const broken = cover(examined.flatMap(({ pair, holds }) => (holds === 'yes' ? [pair] : []))).nodes;
  const closed = open.filter((probe) => !touches(broken, probe));
  return {
    paths: new Set(closed.map(pathOf)),
    agents: new Set(
      closed.flatMap(({ node, peer, network }) => [node, peer].map((at) => agentId({ node: at, network }))),
    ),
    undecided: [...undecided, ...examined.flatMap(({ failure, holds }) => (holds === 'maybe' ? failure : []))],
  };
}
