// What agents read from their own network stacks.
import { isInRange } from '../../basics/names.ts';
import { duration, list } from '../../basics/words.ts';
import type { Origin } from '../../cluster/origin.ts';
import { LiveSeries } from '../../evidence/live-series.ts';
import { canRun } from '../../evidence/runnable.ts';
import type { Series } from '../../evidence/series.ts';
import { type EchoProbe, inspectProbe, type Peer } from '../../kinds/index.ts';
import type { Inspection } from '../../probes/outcome.ts';
import { memberAt } from '../../topology/topology.ts';
import { type Reading, UNKNOWN, UNTESTABLE } from '../base/reading.ts';
import { ask, type Failure, inFlightMs, LEDGER, planned, podEchoes, type Scene, SERIES } from '../base/scene.ts';

const DROPS_WITHIN_ROUNDS = 6;
const ARRIVES_WITHIN_ROUNDS = 2;
// A table this full may itself be why its agent cannot report.
const SILENCING_SHARE = 0.99;

type Since = { since: number };
type Seen = Inspection & { at: number };

const goodIf = (isGood: boolean, line: string): Reading => ({ state: isGood ? 'good' : 'bad', line: () => line });

/** Asks for an inspection, and gives the latest if it is no older than `since`. Otherwise it gives the reason. */
function inspect(scene: Scene, agent: Origin, since: number, about?: Peer): Seen | Reading {
  const probe = inspectProbe(agent, about);
  if (!canRun(probe, scene.topology)) return UNTESTABLE;
  const last = ask(scene, probe)?.samples.at(-1);
  // It was asked for all through an episode that has ended, but its agent was cut off.
  if (last && last.at < since && scene[LEDGER].isPast) return UNTESTABLE;
  if (!last || last.at < since) return UNKNOWN;
  return last.more?.inspection ? { ...last.more.inspection, at: last.at } : UNTESTABLE;
}

/** Does the node forward packets of the scene's address family? */
export function forwarding(scene: Scene, node: string, { since }: Since): Reading {
  const seen = inspect(scene, { node, network: 'host' }, since);
  if ('state' in seen) return seen;
  const forwards = seen.forwards[scene.topology.family];
  return forwards === undefined ? UNTESTABLE : goodIf(forwards, `${node} has forwarding ${forwards ? 'on' : 'off'}`);
}

/** The node's forwarding setting in each inspection that is kept, oldest first. */
function forwardingSeen(scene: Scene, { samples }: Series): { at: number; isOn: boolean }[] {
  return samples.flatMap(({ at, more }) => {
    const isOn = more?.inspection?.forwards[scene.topology.family];
    return isOn === undefined ? [] : { at, isOn };
  });
}

/**
 * Does a node whose forwarding is off differ in that from a time or a node that works? Some network plugins need no
 * forwarding, so it reads good where pods have talked without it. With nothing to compare, it is untestable.
 */
export function forwardingContrast(scene: Scene, node: string, working: ReadonlySet<string>): Reading {
  const histories = planned(scene, 'inspect').map((each) => [each.probe.node, forwardingSeen(scene, each)] as const);
  const own = histories.find(([name]) => name === node)?.[1] ?? [];
  const offSince = own[own.findLastIndex(({ isOn }) => isOn) + 1]?.at ?? Number.POSITIVE_INFINITY;
  const hasTalkedSince = podEchoes(scene).some(
    ({ probe, lastOkAt = 0 }) =>
      (probe.node === node || probe.peer === node) && lastOkAt > offSince + inFlightMs(scene),
  );
  if (hasTalkedSince) return goodIf(true, `pods on ${node} have talked with it off`);
  if (own.some(({ isOn }) => isOn)) return goodIf(false, `it was on at ${node} before`);
  const talking = new Set([...working].flatMap((key) => key.split(' ')));
  const peers = histories.filter(([name]) => name !== node && (talking.size === 0 || talking.has(name)));
  const [on = [], off = []] = [true, false].map((value) =>
    peers.flatMap(([name, seen]) => (seen.at(-1)?.isOn === value ? name : [])),
  );
  if (talking.size > 0 && off.length > 0 && off.length >= on.length)
    return goodIf(true, `pods on ${list(off)} talk with it off`);
  if (on.length > 0) return goodIf(false, `it is on at ${list(on)}`);
  // Where it went off everywhere at once, this node's own samples may all be newer than that.
  const wasOn = peers.flatMap(([name, seen]) => (seen.some(({ isOn }) => isOn) ? name : []));
  return wasOn.length > 0 ? goodIf(false, `it was on at ${list(wasOn)} before`) : UNTESTABLE;
}

function kernelRoute(scene: Scene, from: string, to: string, since: number): Required<Seen>['route'] | Reading {
  const peer = memberAt(scene.topology, to, 'pod')?.echo;
  const seen = peer ? inspect(scene, { node: from, network: 'host' }, since, peer) : UNTESTABLE;
  return 'state' in seen ? seen : (seen.route ?? UNTESTABLE);
}

/** Does `from` have a routing entry just for the pods on `to`? A default entry, or one for all pods, reads bad. */
export function routeToPods(scene: Scene, from: string, to: string, { since }: Since): Reading {
  const route = kernelRoute(scene, from, to, since);
  if ('state' in route) return route;
  const { prefix, device } = route;
  const ownPod = memberAt(scene.topology, from, 'pod')?.echo?.address ?? '';
  const isGeneral = prefix === '' || prefix.endsWith('/0') || isInRange(ownPod, prefix);
  const way = prefix === '' ? 'no route' : `${isGeneral ? 'only ' : ''}the route ${prefix} on ${device}`;
  return goodIf(!isGeneral, `${from} has ${way} for pods on ${to}`);
}

/** Has the tunnel from `node` to `peer` the MAC address that its Node announces, and that other nodes send to? */
export function tunnelMac(scene: Scene, node: string, peer: string, { since }: Since): Reading {
  const announced = scene.topology.nodes.get(node)?.tunnelMacs?.[scene.topology.family];
  const route = announced ? kernelRoute(scene, node, peer, since) : UNTESTABLE;
  if ('state' in route) return route;
  const line = `${route.device} on ${node} has the MAC address ${route.vxlanMac}, and its Node announces ${announced}`;
  return route.vxlanMac ? goodIf(route.vxlanMac === announced, line) : UNTESTABLE;
}

/** Are the node's pods each on a routed device? It reads bad where they share a bridge, which can bypass iptables. */
export function podsRouted(scene: Scene, node: string): Reading {
  const route = kernelRoute(scene, node, node, 0);
  return 'state' in route ? route : goodIf(!route.deviceIsBridge, `pods on ${node} are behind ${route.device}`);
}

const bridgeSetting = ({ topology }: Scene): 'bridgeNetfilter' | 'bridgeNetfilterIpv6' =>
  topology.family === 'IPv4' ? 'bridgeNetfilter' : 'bridgeNetfilterIpv6';

/** Do the node's bridged packets of the scene's address family pass through iptables? */
export function bridgeNetfilter(scene: Scene, node: string, { since }: Since): Reading {
  const seen = inspect(scene, { node, network: 'host' }, since);
  if ('state' in seen) return seen;
  const isOn = seen[bridgeSetting(scene)];
  return isOn === undefined ? UNTESTABLE : goodIf(isOn, `${node} has bridge netfilter ${isOn ? 'on' : 'off'}`);
}

/** The reporting nodes on which bridged packets of the scene's address family pass through iptables, or do not. */
export function nodesWithBridgeNetfilter(scene: Scene, on: boolean): string[] {
  const setting = bridgeSetting(scene);
  return planned(scene, 'inspect')
    .filter((series) => LiveSeries.latestParticulars(series)?.inspection?.[setting] === on)
    .flatMap(({ probe }) => (canRun(probe, scene.topology) ? probe.node : []));
}

/** Do the requests of a failing echo reach its peer? If they do, it is the replies that are lost. */
export function requestsArrive(scene: Scene, failure: Failure<EchoProbe>): Reading {
  const { probe, since } = failure;
  const sender = memberAt(scene.topology, probe.node, 'pod')?.echo;
  if (!sender?.identity) return UNTESTABLE;
  // Only the runs after the first count, since the first may have arrived just before the path broke.
  const secondRunAt = failure[SERIES].samples.find(({ at }) => at > since)?.at ?? Number.POSITIVE_INFINITY;
  const seen = inspect(scene, { node: probe.peer, network: 'pod' }, secondRunAt + inFlightMs(scene), sender);
  if ('state' in seen) return seen;
  // A stray request can slip through a firewall on an old conntrack entry, so only a recent one counts.
  const after = Math.max(since + inFlightMs(scene), seen.at - ARRIVES_WITHIN_ROUNDS * scene.settings.roundMs);
  const arrive = seen.arrivedAgoMs !== undefined && seen.at - seen.arrivedAgoMs > after;
  return goodIf(arrive, `${probe.node} → ${probe.peer}`);
}

function tablesOf(series: Series | undefined): (Required<Seen>['conntrack'] & { at: number })[] {
  return (series?.samples ?? []).flatMap(({ at, more }) =>
    more?.inspection?.conntrack ? { ...more.inspection.conntrack, at } : [],
  );
}

/** Of these nodes, the ones whose connection-tracking table is full and drops flows. Every reading is bad. */
export function fullTables(scene: Scene, nodes: Set<string>): (Reading & { node: string })[] {
  return planned(scene, 'inspect').flatMap((series) => {
    const { node } = series.probe;
    const tables = nodes.has(node) && series.samples.at(-1)?.fault === 'table-full' ? tablesOf(series) : [];
    const last = tables.at(-1);
    const first = last && tables.find(({ at }) => at >= last.at - DROPS_WITHIN_ROUNDS * scene.settings.roundMs);
    if (!first) return [];
    const drops = last.drops - first.drops;
    const isSilenced = !canRun(series.probe, scene.topology) && last.count >= last.max * SILENCING_SHARE;
    const sign =
      drops > 0 ? `, and ${drops} drops in ${duration(last.at - first.at)}` : ' when its agent was last heard';
    const line = `${node}: ${last.count} of ${last.max} entries${sign}`;
    return drops > 0 || isSilenced ? { ...goodIf(false, line), node } : [];
  });
}

/** Does every new flow get its conntrack entry? The kernel counts each packet that loses the race for one. */
export function conntrackInserts(scene: Scene, node: string): Reading {
  const tables = tablesOf(ask(scene, inspectProbe({ node, network: 'host' })));
  const rise = (tables.at(-1)?.insertFailed ?? 0) - (tables[0]?.insertFailed ?? 0);
  return tables.length < 2 ? UNKNOWN : goodIf(rise <= 0, `conntrack's insert_failed rose by ${rise} on ${node}`);
}
