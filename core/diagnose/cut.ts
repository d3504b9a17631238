// Where pods on different nodes cannot exchange packets. Several causes start from this picture,
// and differ in what else they find to work across it.

import { addTo, commonest, distinct, groupBy, least, memoized } from '../basics/collections.ts';
import { list, share } from '../basics/words.ts';
import type { Series } from '../evidence/series.ts';
import { connectProbe } from '../kinds/connect.ts';
import { echoProbe } from '../kinds/echo.ts';
import { isNoReply } from '../probes/fault.ts';
import type { EchoProbe, Probe, Transport } from '../probes/probe.ts';
import { internalAddress, memberAt, poolOf, reportsIn, type Topology } from '../topology/topology.ts';
import { blame, type Pair } from './blame.ts';
import { requestsArrive } from './inspection.ts';
import { farEnds, gotNoReply, lostBehindIngress } from './travel.ts';
import { type Check, type Failure, failuresOf, type SeriesOf, type View } from './view.ts';
import { tally } from './words.ts';

export interface Cut {
  transport: Transport;
  /** The broken echoes at each blamed node, those to nodes that are not blamed first. */
  blamed: Map<string, Failure<EchoProbe>[]>;
  /** False while a neighbouring pair is undecided, as the blame may yet move. */
  settled: boolean;
  since: number;
  working: Set<string>;
  note?: string;
  /** Which way the packets are lost, once the far ends have said. */
  direction?: string;
  tied?: boolean;
}

// However many nodes are cut off, follow-ups go to this many, and this many pairs of each.
const NODES_EXAMINED = 12;
const PAIRS_EXAMINED = 3;
const DIRECTIONS_EXAMINED = 4;
const FAILURES_SETTLED = 64;
// What failed longer than this before the cut was seen has a cause of its own.
const ONSET_ROUNDS = 3;

const pairKey = (a: string, b: string): string => (a < b ? `${a} ${b}` : `${b} ${a}`);
const keyOf = memoized(({ node, peer }: EchoProbe) => pairKey(node, peer));
const labelsOf = memoized(
  (nodes: Topology['nodes']) => new Map([...nodes].map(([name, { labels }]) => [name, labels])),
);
const pairOf = ({ node, peer }: EchoProbe): Pair => [node, peer];

/** A silent peer may have hung or crashed. Its kernel would still answer a handshake. */
export function peerKernel(view: View, failure: Failure<EchoProbe>): Check {
  const peer = memberAt(view.topology, failure.probe.peer, failure.probe.network);
  const heard = peer?.reporting && (peer.state?.lastHeardAt ?? 0) > failure.since + view.settings.timeoutMs / 4;
  if (heard || !peer?.echo) return 'untested';
  return view.check(connectProbe(failure.probe, peer.echo, 'agent'), failure);
}

/** Among the many pairs around a cut, one has always just done so. It must not hold up the verdict. */
function lostOnePacket({ samples }: Series, failure: Failure): boolean {
  const since = samples.filter(({ at }) => at >= failure.since);
  const passed = since.filter(({ fault }) => fault === undefined);
  return since.length - passed.length === 1 && passed.some(({ at }) => at <= failure.last.at);
}

/** It fails now and then for a reason that is known, and so would never be decided. */
function flickersAtBlamed({ blamed }: View, { probe, samples }: SeriesOf<EchoProbe>): boolean {
  const firstLost = samples.findIndex(({ fault }) => fault !== undefined);
  const cameBack = firstLost >= 0 && samples.slice(firstLost).some(({ fault }) => fault === undefined);
  return cameBack && (blamed.has(probe.node) || blamed.has(probe.peer));
}

function directionOf(view: View, failures: Failure<EchoProbe>[]): string | undefined {
  const seen = failures.slice(0, DIRECTIONS_EXAMINED).map((failure) => ({
    path: `${failure.probe.node} → ${failure.probe.peer}`,
    arrives: requestsArrive(view, failure),
  }));
  const paths = (arrives: boolean): string =>
    list(seen.filter((each) => each.arrives === arrives).map(({ path }) => path));
  const parts = [paths(false) && `packets are lost ${paths(false)}`, paths(true) && `they do arrive ${paths(true)}`];
  return parts.some(Boolean) ? `direction: ${parts.filter(Boolean).join('; ')}` : undefined;
}

type Size = 'small' | 'full';
const laneOf = ({ network, bytes, transport }: EchoProbe): string =>
  `${network} ${bytes === undefined ? 'small' : 'full'} ${transport}`;

const lanes = memoized((all: SeriesOf<EchoProbe>[]) => groupBy(all, ({ probe }) => laneOf(probe)));

/** The planned echoes between pods, of one size and transport. */
export function podEchoes(view: View, size: Size = 'small', transport: Transport = 'udp'): SeriesOf<EchoProbe>[] {
  return lanes(view.planned('echo')).get(`pod ${size} ${transport}`) ?? [];
}

export function findCut(view: View, size: Size = 'small'): Cut | undefined {
  const echoes = failuresOf(view, 'echo').filter(
    ({ probe, last }) =>
      probe.network === 'pod' && (probe.bytes === undefined) === (size === 'small') && isNoReply(last.fault),
  );
  if (echoes.length === 0) return undefined;
  const inputs = echoes.toSorted((a, b) => a.since - b.since || (a.probe.id < b.probe.id ? -1 : 1));
  return view.shared.one({
    key: `cut ${size} ${view.topology.family} ${echoes.length}`,
    inputs,
    make: () => cutOf(view, inputs, size),
  });
}

/** `echoes` come oldest first, so that follow-ups stay with the same pairs while more fail. */
function cutOf(view: View, echoes: Failure<EchoProbe>[], size: Size): Cut | undefined {
  const checked = echoes
    .filter(({ series }) => series.failures > 1)
    .map((failure) => ({ failure, kernel: peerKernel(view, failure) }))
    .filter(({ failure, kernel }) => failure.confirmed && kernel !== 'works');
  const transport = checked.some(({ failure }) => failure.probe.transport === 'udp') ? 'udp' : 'tcp';
  const lane = checked.filter(({ failure }) => failure.probe.transport === transport);
  const broken = lane.map(({ failure }) => failure);
  if (broken.length === 0) return undefined;

  const since = least(broken.map((failure) => failure.since));
  const brokenPairs = new Set(broken.map(({ probe }) => pairKey(probe.node, probe.peer)));
  const reports = reportsIn(view.topology);
  const others = podEchoes(view, size, transport).filter(
    ({ probe }) => reports(probe) && !brokenPairs.has(keyOf(probe)),
  );
  const working = others.filter((series) => series.failures === 0 && series.lastOkAt !== undefined);

  // Each pair that touches a broken one must have been seen since, or the first to fail takes the blame.
  const failureAt = new Map<string, Failure>();
  for (const failure of broken.slice(0, FAILURES_SETTLED))
    for (const node of pairOf(failure.probe)) failureAt.set(node, failure);
  const undecided = others.filter((series) => {
    const { probe } = series;
    const failure = failureAt.get(probe.node) ?? failureAt.get(probe.peer);
    if (!failure || view.explained.has(series) || flickersAtBlamed(view, series)) return false;
    return view.check(probe, failure) === 'unknown' && !lostOnePacket(series, failure);
  });

  // That the pools do not talk is no sign against any of them.
  const pools = new Set(broken.map(({ probe }) => poolOf(view.topology, view.settings, probe.node)));
  const inPools = (node: string): boolean => pools.has(poolOf(view.topology, view.settings, node));
  const { nodes, note, tied } = blame(
    broken.map(({ probe }) => pairOf(probe)),
    working.filter(({ probe }) => inPools(probe.node)).map(({ probe }) => pairOf(probe)),
    view.settings.poolLabels.length === 0
      ? labelsOf(view.topology.nodes)
      : new Map([...labelsOf(view.topology.nodes)].filter(([name]) => inPools(name))),
  );
  const isBlamed = new Set(nodes);
  const blamed = new Map<string, Failure<EchoProbe>[]>(nodes.toSorted().map((node) => [node, []]));
  const bothBlamed = ({ probe }: Failure<EchoProbe>): number => +(isBlamed.has(probe.node) && isBlamed.has(probe.peer));
  for (const failure of broken.toSorted((a, b) => bothBlamed(a) - bothBlamed(b))) {
    for (const node of pairOf(failure.probe)) if (isBlamed.has(node)) addTo(blamed, node, failure);
  }
  return {
    transport,
    blamed,
    since,
    note,
    direction: transport === 'udp' && size === 'small' ? directionOf(view, broken) : undefined,
    tied,
    settled: undecided.length === 0 && lane.every(({ kernel }) => kernel !== 'unknown'),
    working: new Set(working.map(({ probe }) => keyOf(probe))),
  };
}

/** Sorts the blamed nodes by a test of their broken pairs. Those not examined go with the majority. */
export function sortNodes(
  cut: Cut,
  test: (failures: Failure<EchoProbe>[], node: string) => Check,
): Record<Check, string[]> {
  const examined = new Map<string, Check>();
  for (const [node, failures] of cut.blamed) {
    if (failures.length > 0 && examined.size < NODES_EXAMINED) examined.set(node, test(failures, node));
  }
  const usual = commonest(examined.values()) ?? 'untested';
  const sorted: Record<Check, string[]> = { works: [], fails: [], unknown: [], untested: [] };
  for (const node of cut.blamed.keys()) sorted[examined.get(node) ?? usual].push(node);
  return sorted;
}

export function examinedPairs<T>(failures: T[]): T[] {
  return failures.slice(0, PAIRS_EXAMINED);
}

/** The pairs of a blamed node that say most about it: those whose other end is not blamed, if it has any. */
export function ownPairs(cut: Cut, failures: Failure<EchoProbe>[]): Failure<EchoProbe>[] {
  const alone = failures.filter(({ probe }) => !cut.blamed.has(probe.node) || !cut.blamed.has(probe.peer));
  return examinedPairs(alone.length > 0 ? alone : failures);
}

export function failuresAt(cut: Cut, nodes: string[]): Failure<EchoProbe>[] {
  return distinct(nodes.flatMap((node) => cut.blamed.get(node) ?? []));
}

function separates(cut: Cut, nodes: string[]): (a: string, b: string) => boolean {
  const blamed = new Set(nodes);
  return (a, b) => a !== b && (blamed.has(a) || blamed.has(b)) && !cut.working.has(pairKey(a, b));
}

/** The failures whose packets had to cross the cut at these nodes. Host echoes cross only the underlay. */
export function crossing(view: View, cut: Cut, nodes: string[], layer: 'overlay' | 'underlay'): Failure[] {
  const isCut = separates(cut, nodes);
  const own = new Set<Failure>(failuresAt(cut, nodes));
  return view.failures.filter((failure) => {
    const { probe } = failure;
    if (own.has(failure)) return true;
    if (lostBehindIngress(failure)) return failure.since >= cut.since - ONSET_ROUNDS * view.settings.roundMs;
    if (probe.kind === 'kubelet-dial') return layer === 'underlay' && nodes.includes(probe.node);
    if (probe.kind === 'report') {
      const pod = memberAt(view.topology, probe.node, probe.network)?.pod;
      if (!pod || pod.problem) return false;
    } else if (!gotNoReply(failure) || ('transport' in probe && cut.transport === 'tcp' && probe.transport === 'udp')) {
      return false;
    }
    if (probe.kind === 'echo' && probe.network === 'host' && layer === 'overlay') return false;
    return farEnds(view, failure).some((end) => isCut(probe.node, end));
  });
}

/** A closed host port proves nothing, so the kubelet's port is tried too. */
export function hostProbes({ topology }: View, { node, peer }: EchoProbe): { echoes: EchoProbe[]; kubelet?: Probe } {
  const [from, to] = memberAt(topology, node, 'host')?.reporting ? [node, peer] : [peer, node];
  const origin = { node: from, network: 'host' } as const;
  const echo = memberAt(topology, to, 'host')?.echo;
  const target = topology.nodes.get(to);
  const address = target && internalAddress(target);
  return {
    echoes: echo ? [echoProbe(origin, echo, 'udp')] : [],
    kubelet: address
      ? connectProbe(origin, { node: to, network: 'host', address, port: target.kubeletPort }, 'kubelet')
      : undefined,
  };
}

function hostSeries(view: View, failures: Failure<EchoProbe>[]): Record<'echoes' | 'kubelet', (Series | undefined)[]> {
  const probes = failures.map(({ probe }) => hostProbes(view, probe));
  return {
    echoes: probes.flatMap(({ echoes }) => echoes.map(view.peek)),
    kubelet: probes.map(({ kubelet }) => kubelet && view.peek(kubelet)),
  };
}

export function describeNodes(view: View, nodes: string[]): string {
  return nodes.length > 2 && nodes.length === view.topology.nodes.size ? 'every node' : list(nodes);
}

/** The lines that every finding about a cut begins with. */
export function cutEvidence(view: View, cut: Cut, nodes: string[]): string[] {
  const failures = failuresAt(cut, nodes);
  const blamed = new Set(nodes);
  const inbound = failures.some(({ probe }) => blamed.has(probe.peer));
  const outbound = failures.some(({ probe }) => blamed.has(probe.node));
  const direction = inbound && outbound ? 'to and from' : inbound ? 'to' : 'from';
  const { echoes, kubelet } = hostSeries(view, failures);
  const overTcp = cut.transport === 'tcp' ? ' over TCP' : '';
  return distinct([
    `pod to pod${overTcp}, ${direction} ${describeNodes(view, nodes)}: ${tally(
      failures.map(({ series }) => series),
      cut.since,
    )}`,
    `host to host, same pairs: ${tally(echoes, cut.since)}`,
    kubelet.some(Boolean) ? `host to the kubelet's port, same pairs: ${tally(kubelet, cut.since)}` : undefined,
    cut.direction,
    cut.note,
  ]);
}

/** What the cut does to cluster DNS, as the end of a sentence. Each lookup goes to a random replica. */
export function dnsImpact(view: View, cut: Cut, nodes: string[]): string {
  const { replicas } = view.topology.dns;
  const isCut = separates(cut, nodes);
  let lost = 0;
  const blamed = new Set(nodes);
  for (const node of replicas.flatMap((replica) => replica.node ?? [])) {
    for (const client of blamed.has(node) ? view.topology.nodes.keys() : nodes) if (isCut(client, node)) lost++;
  }
  if (lost === 0 || cut.transport === 'tcp') return '';
  return `, so ${share(lost / (view.topology.nodes.size * replicas.length))} cluster DNS lookups time out`;
}
