// Finds the nodes at which a port is closed. A filter often works one way only, so the pairs here have a direction.
import { distinct, groupBy } from '../basics/collections.ts';
import type { ConnectProbe, EchoProbe } from '../kinds/index.ts';
import type { Failure, Holds, Pair, Reading, Scene } from '../readings/index.ts';
import { allHold, bad, cover, good, isGood, read } from '../readings/index.ts';
import { poolOf } from '../topology/topology.ts';
import { clusterName } from './controls.ts';

// However many pairs fail, follow-ups go to this many.
const PAIRS_EXAMINED = 6;

export interface PortBlame {
  nodes: string[];
  direction: 'into' | 'out of' | 'to and from' | 'everywhere';
  tied?: boolean;
}

export interface ClosedPorts {
  holds: Holds;
  /** The oldest failure on a path whose echo port answers. It is set early, so that other follow-ups can start. */
  lead?: Failure<ConnectProbe>;
  /** The failures, less those on a path that was found to pass nothing. */
  failures: Failure<ConnectProbe>[];
  blame: PortBlame;
}

export function wholePool({ topology, settings }: Scene, member: string): string[] {
  const pool = poolOf(topology, settings, member);
  return [...topology.nodes.keys()].filter((node) => poolOf(topology, settings, node) === pool).sort();
}

function blameOf(scene: Scene, silent: Pair[], open: Pair[]): PortBlame {
  if (open.length === 0) return { nodes: wholePool(scene, silent[0]?.[0] ?? ''), direction: 'everywhere' };
  const endsAt = (end: 0 | 1): string[] | undefined => {
    const nodes = new Set(silent.map((pair) => pair[end]));
    return open.some((pair) => nodes.has(pair[end])) ? undefined : [...nodes].sort();
  };
  const [senders, receivers] = [endsAt(0), endsAt(1)];
  if (receivers && !senders) return { nodes: receivers, direction: 'into' };
  if (senders && !receivers) return { nodes: senders, direction: 'out of' };
  const { nodes, tied } = cover(silent);
  return { nodes: nodes.sort(), direction: 'to and from', tied };
}

/** Tries each failing port both ways among its two nodes and a third, wherever the echo port passes. */
export function closedPorts(scene: Scene, all: Failure<ConnectProbe>[]): ClosedPorts {
  // The oldest come first, so that follow-ups stay with the same pairs while more fail.
  const oldestFirst = all.toSorted((a, b) => a.since - b.since || (a.probe.id < b.probe.id ? -1 : 1));
  const byPair = [
    ...groupBy(oldestFirst.filter(read.isRepeated), ({ probe }) => `${probe.node} ${probe.peer}`).values(),
  ];
  const silent: Pair[] = [];
  const open: Pair[] = [];
  const proven: Failure<ConnectProbe>[][] = [];
  let isWaiting = byPair.length === 0;

  const onEchoPort = (failure: Failure, [from, to]: Pair): Reading =>
    read.control(scene, read.betweenAgents(scene, from, to), failure);
  const echoPortAnswers = ({ probe }: Failure<ConnectProbe>): boolean =>
    isGood(read.latest(scene, read.betweenAgents(scene, probe.node, probe.peer)));
  function onlyPortFails(failure: Failure<ConnectProbe>, [from, to]: Pair): Holds {
    const port = read.control(scene, read.betweenAgents(scene, from, to, failure.probe.port), failure);
    if (isGood(port)) open.push([from, to]);
    const holds = allHold(bad(port), good(onEchoPort(failure, [from, to])));
    if (holds === 'yes') silent.push([from, to]);
    isWaiting ||= holds === 'maybe';
    return holds;
  }
  for (const failures of byPair.slice(0, PAIRS_EXAMINED)) {
    const [failure] = failures;
    if (!failure) continue;
    const { node, peer } = failure.probe;
    const holds = onlyPortFails(failure, [node, peer]);
    if (holds === 'yes') proven.push(failures);
    if (holds === 'no' || !isGood(onEchoPort(failure, [node, peer]))) continue;
    const corners = distinct([node, peer, read.thirdNode(scene, node, peer)]);
    for (const from of corners) for (const to of corners) if (from !== to) onlyPortFails(failure, [from, to]);
  }

  // The pairs that were not examined go with the majority.
  const unexamined = proven.length * 2 > PAIRS_EXAMINED ? byPair.slice(PAIRS_EXAMINED) : [];
  const failures = [...proven, ...unexamined].flat();
  const presumed = distinct(unexamined.map(([first]) => first)).map(({ probe }): Pair => [probe.node, probe.peer]);
  return {
    holds: isWaiting ? 'maybe' : proven.length > 0 ? 'yes' : 'no',
    lead: proven[0]?.[0] ?? (isWaiting ? byPair.slice(0, PAIRS_EXAMINED).flat().find(echoPortAnswers) : undefined),
    failures,
    blame: blameOf(scene, [...silent, ...presumed], open),
  };
}

/** For each broken echo that ends on a replica's node, a query to that replica from the same agent. */
export function queriesAcross(scene: Scene, pairs: Failure<EchoProbe>[]) {
  return pairs.flatMap((failure) => {
    const { probe } = failure;
    const replica = scene.topology.dns.replicas.find(({ node }) => node === probe.peer);
    return replica ? { failure, probe: clusterName(scene, probe, replica, probe.transport) } : [];
  });
}

/** Gives "80" or "54–1024". */
export const rangeWords = ([first, last]: [number, number]): string =>
  first === last ? `${first}` : `${first}–${last}`;
