// A cut is where pods on different nodes cannot exchange packets. Several causes start from this reading,
// and differ in what else they find to work across it.
import { addTo, groupBy, least, memoized } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { type EchoProbe, isNoReply, type Transport } from '../../kinds/index.ts';
import { membersOn, poolOf, reportsIn, type Topology } from '../../topology/topology.ts';
import { failuresOf, isRepeated, tally } from '../base/failures.ts';
import { control, getsThrough } from '../base/path.ts';
import { isBad, isGood, isUnknown, type Reading, UNKNOWN, UNTESTABLE } from '../base/reading.ts';
import type { Failure, Scene, SeriesOf, Size } from '../base/scene.ts';
import {
  ask,
  isExplained,
  isLeading,
  isPassing,
  LAST,
  LEDGER,
  planned,
  podEchoes,
  touchesBlamed,
} from '../base/scene.ts';
import { type Blame, blame, type Pair } from './blame.ts';
import { likelyBroken, pairOf, tryNeighbours } from './foresight.ts';
import { requestsArrive } from './kernel.ts';
import { peerKernel, podEcho } from './peers.ts';

/** It is unknown while a neighbouring pair is undecided, as the blame may yet move, and bad after that. */
export interface Cut extends Reading, Omit<Blame, 'nodes'> {
  /** It is `tcp` where nothing else is known to be cut. */
  transport: Transport;
  /** The broken echoes at each blamed node. Those whose other end is not blamed come first. */
  blamed: Map<string, Failure<EchoProbe>[]>;
  since: number;
  /** The pairs that still work, each as its `pairKey`. */
  working: Set<string>;
  /** Which way the packets are lost, once the far ends have said. */
  direction?: string;
  /** The other nodes, where only the aggregator's is blamed and no pair without it could be tested. */
  unheard: string[];
}

const DIRECTIONS_EXAMINED = 4;
const FAILURES_SETTLED = 64;
// What failed longer than this before the cut was seen has a cause of its own.
const ONSET_ROUNDS = 3;

export const pairKey = (a: string, b: string): string => (a < b ? `${a} ${b}` : `${b} ${a}`);
const keyOf = memoized(({ node, peer }: EchoProbe) => pairKey(node, peer));
const labelsOf = memoized(
  (nodes: Topology['nodes']) => new Map([...nodes].map(([name, { labels }]) => [name, labels])),
);

export function beganWith({ settings }: Scene, failure: Failure, cut: Cut): boolean {
  return failure.since >= cut.since - ONSET_ROUNDS * settings.roundMs;
}

/** It fails now and then for a reason that is known, and so would never be decided. */
function flickersAtBlamed(scene: Scene, { probe, samples }: SeriesOf<EchoProbe>): boolean {
  const firstLost = samples.findIndex(({ fault }) => fault !== undefined);
  const cameBack = firstLost >= 0 && samples.slice(firstLost).some(({ fault }) => fault === undefined);
  return cameBack && touchesBlamed(scene, probe);
}

/** Each pair that touches a broken one must have been seen since, or the first to fail would take the blame. */
function undecidedAround(scene: Scene, broken: Failure<EchoProbe>[], others: SeriesOf<EchoProbe>[]) {
  const failureAt = new Map<string, Failure>();
  const settled = broken.slice(0, FAILURES_SETTLED);
  // Any broken pair shows that the cut was still there when another pair passed.
  const [last] = settled.map((failure) => failure[LAST]).sort((a, b) => b.at - a.at);
  for (const failure of settled)
    for (const node of pairOf(failure)) failureAt.set(node, { ...failure, [LAST]: last ?? failure[LAST] });
  return others.filter((series) => {
    const failure = failureAt.get(series.probe.node) ?? failureAt.get(series.probe.peer);
    if (!failure || isExplained(scene, series) || flickersAtBlamed(scene, series)) return false;
    // Among the many pairs around a cut, one has always just lost a packet. It must not hold up the verdict.
    return isUnknown(getsThrough(scene, series.probe, failure, 1));
  });
}

function directionOf(scene: Scene, failures: Failure<EchoProbe>[]): string | undefined {
  const seen = failures.slice(0, DIRECTIONS_EXAMINED).map((failure) => requestsArrive(scene, failure));
  const [lost, arrive] = [isBad, isGood].map((fits) => list(seen.filter(fits).map((each) => each.line())));
  const parts = [lost && `packets are lost ${lost}`, arrive && `they do arrive ${arrive}`].filter(Boolean);
  return parts.length > 0 ? `direction: ${parts.join('; ')}` : undefined;
}

/** Pools are not meant to reach each other, so only those with a broken pair are looked at. */
function blameWithinPools({ topology, settings }: Scene, broken: Pair[], working: Pair[]): Blame {
  const labels = labelsOf(topology.nodes);
  if (settings.poolLabels.length === 0) return blame(broken, working, labels);
  const pools = new Set(broken.map(([node]) => poolOf(topology, settings, node)));
  const inPools = ([node]: readonly [string, unknown]): boolean => pools.has(poolOf(topology, settings, node));
  return blame(broken, working.filter(inPools), new Map([...labels].filter(inPools)));
}

function unheardNodes({ topology, inventory, settings }: Scene, blamed: string[]): string[] {
  const own = inventory.aggregatorNode;
  if (blamed.length !== 1 || blamed[0] !== own) return [];
  const pool = poolOf(topology, settings, own);
  const others = membersOn(topology, 'pod').filter(
    ({ node }) => node !== own && poolOf(topology, settings, node) === pool,
  );
  return others.map(({ node }) => node);
}

/** Where UDP echoes never pass, only DNS can show that more than TCP is cut. */
function losesQueries(scene: Scene, broken: Failure<EchoProbe>[]): boolean {
  const nodes = new Set(broken.flatMap(pairOf));
  return planned(scene, 'dns cluster').some(
    ({ probe, samples }) => probe.transport === 'udp' && nodes.has(probe.node) && isNoReply(samples.at(-1)?.fault),
  );
}

/** With no relay, a size limit also keeps the peer from reporting. One that answers small echoes has not hung. */
function mayHaveHung(scene: Scene, failure: Failure<EchoProbe>, size: Size): Reading {
  const kernel = peerKernel(scene, failure);
  if (size === 'small' || !isGood(kernel)) return kernel;
  return isGood(control(scene, podEcho(scene, failure.probe, failure.probe.peer), failure)) ? UNTESTABLE : kernel;
}

function cutOf(scene: Scene, echoes: Failure<EchoProbe>[], size: Size): Cut | undefined {
  const { isPast, isRehearsal } = scene[LEDGER];
  if (size === 'small') tryNeighbours(scene, echoes);
  const checked = (isRehearsal ? likelyBroken(scene, echoes, size) : echoes.filter(isRepeated))
    .map((failure) => ({ failure, kernel: mayHaveHung(scene, failure, size) }))
    .filter(({ failure, kernel }) => (isRehearsal || isBad(failure)) && !isGood(kernel));
  const leading = checked.filter(({ failure }) => isLeading(scene, failure.probe));
  const lane = leading.length > 0 ? leading : checked;
  const broken = lane.map(({ failure }) => failure);
  if (broken.length === 0) return undefined;
  const overUdp = broken.filter(({ probe }) => probe.transport === 'udp');
  const transport = overUdp.length > 0 || (leading.length > 0 && losesQueries(scene, broken)) ? 'udp' : 'tcp';

  const brokenPairs = new Set(broken.map(({ probe }) => keyOf(probe)));
  const reports = reportsIn(scene.topology);
  const others = podEchoes(scene, size, leading.length > 0 ? undefined : 'tcp').filter(
    ({ probe }) => reports(probe) && !brokenPairs.has(keyOf(probe)),
  );
  const undecided = undecidedAround(scene, broken, others);
  // An agent that was cut off during an episode got no follow-ups. Its pairs then count for neither side.
  const unseen = new Set(isPast ? undecided.filter(({ probe }) => probe.node !== scene.inventory.aggregatorNode) : []);
  const working = others.filter((series) => isPassing(series) && !unseen.has(series));
  const isSettled = undecided.length === unseen.size && !lane.some(({ kernel }) => isUnknown(kernel));
  const { nodes, ...doubts } = blameWithinPools(scene, broken.map(pairOf), working.map(pairOf));
  const blamed = new Map<string, Failure<EchoProbe>[]>(nodes.toSorted().map((node) => [node, []]));
  const byBothBlamed = groupBy(broken, ({ probe }) => blamed.has(probe.node) && blamed.has(probe.peer));
  for (const failure of [...(byBothBlamed.get(false) ?? []), ...(byBothBlamed.get(true) ?? [])])
    for (const node of pairOf(failure)) if (blamed.has(node)) addTo(blamed, node, failure);
  return {
    ...doubts,
    state: isSettled ? 'bad' : 'unknown',
    line: () => tally(broken),
    transport,
    blamed,
    unheard: working.length === 0 ? unheardNodes(scene, nodes) : [],
    since: least(broken.map(({ since }) => since)),
    direction: size === 'small' ? directionOf(scene, overUdp) : undefined,
    working: new Set(working.map(({ probe }) => keyOf(probe))),
  };
}

/** The oldest come first, so that follow-ups stay with the same pairs while more fail. */
function lostEchoes(scene: Scene, size: Size): Failure<EchoProbe>[] {
  const echoes = failuresOf(scene, 'echo').filter(
    ({ probe, fault }) =>
      probe.network === 'pod' && (probe.bytes === undefined) === (size === 'small') && isNoReply(fault),
  );
  const make = () => echoes.toSorted((a, b) => a.since - b.since || (a.probe.id < b.probe.id ? -1 : 1));
  return scene[LEDGER].shared.one({ key: `sorted echoes ${size} ${echoes.length}`, inputs: echoes, make });
}

export function cut(scene: Scene, size: Size = 'small'): Cut | undefined {
  const { shared, isRehearsal } = scene[LEDGER];
  const inputs = shared.one({
    key: `lost echoes ${size} ${scene.failures.length}`,
    inputs: [scene.failures],
    make: () => lostEchoes(scene, size),
  });
  if (inputs.length === 0) return undefined;
  const key = `cut ${size} ${scene.topology.family} ${inputs.length} ${isRehearsal}`;
  return shared.one({ key, inputs, make: () => cutOf(scene, inputs, size) });
}

/** Searches for the largest packet that gets through. It reads bad once that is known to be smaller than the echo's. */
export function sizeLimit(scene: Scene, { probe, since }: Failure<EchoProbe>): Reading & { bytes?: number } {
  const last = ask(scene, { ...probe, id: `${probe.id} limit`, findsLimit: true })?.samples.at(-1);
  const bytes = last && last.at >= since ? last.more?.largestBytes : undefined;
  if (bytes === undefined || bytes >= (probe.bytes ?? 0)) return UNKNOWN;
  return {
    state: 'bad',
    bytes,
    line: () => `the largest packet that is answered has ${bytes} bytes, IP header included`,
  };
}
