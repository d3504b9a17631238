// Judges latency on several samples, so that one slow reply proves nothing.
import { distinct, greatest, least, median } from '../../basics/collections.ts';
import { duration } from '../../basics/words.ts';
import { canRun } from '../../evidence/runnable.ts';
import type { Sample, Series } from '../../evidence/series.ts';
import { SAMPLES_KEPT } from '../../evidence/store.ts';
import { type DnsProbe, leavesCluster } from '../../kinds/index.ts';
import { memberAt } from '../../topology/topology.ts';
import { type Reading, type State, UNKNOWN } from '../base/reading.ts';
import { ask, isExplained, isPassing, LEDGER, peek, planned, podEchoes, type Scene } from '../base/scene.ts';
import { cover, type Pair } from '../network/blame.ts';
import { podEcho } from '../network/peers.ts';

// A path is slow over the second figure, or over the first where the best path is ten times faster.
const LIMITS_MS = { cluster: [80, 150], outside: [150, 250] } as const;
const TIMES_THE_FASTEST = 10;
const SAMPLES_COUNTED = 6;
const SLOW_SAMPLES = 5;
const LEAST_SAMPLES = 2;
const SERIES_REPEATED = 12;
// An agent that was held up this long has timed itself, not the network.
const STARVED_MS = 100;
const FEW_SERIES = 200;
const ECHOES_EXAMINED = 6;
const ECHOES_COMPARED = 3;

type Purpose = keyof typeof LIMITS_MS;
type Timed = Series & { probe: DnsProbe };
type Sorted = Record<'good' | 'bad' | 'unknown', Timed[]>;

/** Some queries that are all quick, all slow or all in doubt. */
export interface Paced extends Reading {
  probes: DnsProbe[];
  typical(): string;
}

const timesOf = ({ samples }: Pick<Series, 'samples'>): number[] =>
  samples.filter(({ fault }) => !fault).map(({ rttMs }) => rttMs);
const recentTimes = (series: Series): number[] => timesOf(series).slice(-SAMPLES_COUNTED);
const typicalMs = (series: Series): number | undefined => median(recentTimes(series));

function timing(all: Series[]): string {
  const times = all.flatMap(recentTimes);
  return times.length > 0 ? `median ${duration(median(times) ?? 0)} over ${times.length} samples` : 'not checked';
}

function paceOf(series: Timed, limitMs: number, canAffordMore: boolean): keyof Sorted {
  const slowCount = (some: number[]): number => some.filter((ms) => ms > limitMs).length;
  const times = timesOf(series);
  const slow = slowCount(times);
  const isMostlySlow = slow >= SLOW_SAMPLES && slow * 2 >= times.length && slowCount(times.slice(-4)) > 0;
  if (isMostlySlow || slowCount(times.slice(-SAMPLES_COUNTED)) >= SLOW_SAMPLES) return 'bad';
  // A throttled replica is quick now and then, so each slow reply calls for a longer look at it.
  const needed = slow === 0 ? LEAST_SAMPLES : slow === 1 ? SAMPLES_COUNTED : SAMPLES_KEPT;
  const isReplica = series.probe.server.role === 'replica' && !leavesCluster(series.probe);
  const isUnproven = canAffordMore && isReplica && series.samples.length < needed;
  // A path that is recovering must not pass for one that was spared.
  return slow >= SLOW_SAMPLES || slowCount(times.slice(-1)) > 0 || isUnproven ? 'unknown' : 'good';
}

function sortAll(scene: Scene, all: Timed[], purpose: Purpose): Sorted {
  const passing = all.filter((series) => isPassing(series) && !isExplained(scene, series));
  const sorted: Sorted = { good: [], bad: [], unknown: [] };
  const [leastMs, mostMs] = LIMITS_MS[purpose];
  const limitMs = Math.min(mostMs, Math.max(leastMs, TIMES_THE_FASTEST * least(distinct(passing.map(typicalMs)))));
  const canAffordMore = scene[LEDGER].sweep && passing.length <= SERIES_REPEATED;
  for (const series of passing) {
    const { probe } = series;
    const loopDelayMs = memberAt(scene.topology, probe.node, probe.network)?.state?.loopDelayMs ?? 0;
    if (loopDelayMs <= STARVED_MS && canRun(probe, scene.topology))
      sorted[paceOf(series, limitMs, canAffordMore)].push(series);
  }
  for (const some of [sorted.unknown, sorted.bad])
    for (const { probe } of some.slice(0, SERIES_REPEATED)) ask(scene, probe);
  // Among many paths one is always in doubt. It must not hold up what the others have shown.
  return all.length > FEW_SERIES && sorted.bad.length > sorted.unknown.length ? { ...sorted, unknown: [] } : sorted;
}

/** Sorts the passing queries by their pace, and asks again for those that are slow or in doubt. */
export function paces(scene: Scene, purpose: Purpose, fits: (probe: DnsProbe) => boolean): Record<keyof Sorted, Paced> {
  const all = planned(scene, `dns ${purpose}`);
  const isWanted = ({ probe }: Timed): boolean => fits(probe);
  const among = (some: Timed[]): Sorted => sortAll(scene, some.filter(isWanted), purpose);
  const isPlanned = (each: Series): each is Timed =>
    each.everyMs !== undefined && each.probe.kind === 'dns' && each.probe.purpose === purpose;
  // A long list is walked only once a sample of it, with all that were ever sluggish, has shown a slow path.
  const ends = all.length > FEW_SERIES && [...all.slice(0, FEW_SERIES / 2), ...all.slice(-FEW_SERIES / 2)];
  const sample = ends && among(distinct([...[...scene[LEDGER].index.sluggish].filter(isPlanned), ...ends]));
  const sorted = sample && sample.bad.length === 0 ? sample : among(all);
  const paced = (state: keyof Sorted & State): Paced => ({
    state,
    probes: sorted[state].map(({ probe }) => probe),
    line: () => timing(sorted[state]),
    typical: () => duration(median(distinct(sorted[state].map(typicalMs))) ?? 0),
  });
  return { good: paced('good'), bad: paced('bad'), unknown: paced('unknown') };
}

/** The best of the latest, since a busy agent only ever adds to a time. */
function bestMs(series: Series | undefined): number {
  const times = timesOf({ samples: series?.samples.slice(-ECHOES_COMPARED) ?? [] });
  return times.length > 0 ? least(times) : 0;
}

/** As far back as it is known to be slow, since a query may be repeated much faster than its echo. */
function slowSince(series: Series): number {
  const { samples } = series;
  const halfMs = (typicalMs(series) ?? 0) / 2;
  const lastQuick = samples.findLastIndex(({ fault, rttMs }) => !fault && rttMs < halfMs);
  return samples[Math.max(0, Math.min(lastQuick + 1, samples.length - SLOW_SAMPLES))]?.at ?? 0;
}

/** Are echoes quick along the paths of these slow queries to replicas? `pairs` are all the pairs known to be slow. */
export function networkPace(scene: Scene, { probes }: Paced): Reading & { pairs?: Pair[] } {
  const slow = probes.flatMap((probe) => (peek(scene, probe) as Timed | undefined) ?? []);
  const pairs = probes.map(({ node, server }): Pair => [node, server.node ?? node]);
  const examined = slow
    .filter(({ probe: { node, server } }) => (server.node ?? node) !== node)
    .slice(0, ECHOES_EXAMINED)
    .flatMap((query) => {
      const { node } = query.probe.server;
      const probe = memberAt(scene.topology, node, 'pod')?.reporting && podEcho(scene, query.probe, node);
      return probe ? { query, echo: ask(scene, probe) } : [];
    });
  if (examined.some(({ query, echo }) => (echo?.samples.at(-ECHOES_COMPARED)?.at ?? 0) < slowSince(query)))
    return UNKNOWN;
  const line = (): string => timing(distinct(examined.map(({ echo }) => echo)));
  const late = examined.filter(({ query, echo }) => bestMs(echo) > (typicalMs(query) ?? 0) / 2);
  if (late.length * 2 <= examined.length) return { state: 'good', line, pairs };

  const limitMs = least(distinct(slow.map(typicalMs))) / 2;
  const slowEchoes = podEchoes(scene).filter((series) => isPassing(series) && bestMs(series) > limitMs);
  // One late echo may come from a busy agent, so those that would move the blame are repeated first.
  const { nodes, tied } = cover(pairs);
  const blamed = new Set(tied ? [] : nodes);
  const unproven = slowEchoes
    .filter(({ probe }) => !blamed.has(probe.node) && !blamed.has(probe.peer) && canRun(probe, scene.topology))
    .sort((a, b) => b.samples.length - a.samples.length)
    .slice(0, ECHOES_EXAMINED)
    .filter(({ samples }) => samples.length < ECHOES_COMPARED);
  for (const { probe } of unproven) ask(scene, probe);
  if (unproven.length > 0) return UNKNOWN;
  return { state: 'bad', line, pairs: [...pairs, ...slowEchoes.map(({ probe }): Pair => [probe.node, probe.peer])] };
}

/** Whether one of the slow queries has been slow since the last of the quick ones recovered from being slow itself. */
export function isSlowSinceRecovery(scene: Scene, slow: Paced, quick: Paced): boolean {
  const seriesOf = ({ probes }: Paced): Series[] => probes.flatMap((probe) => peek(scene, probe) ?? []);
  const isSlow = ({ fault, rttMs }: Sample): boolean => !fault && rttMs > LIMITS_MS.cluster[0];
  function recoveredAt({ samples }: Series): number {
    return samples.filter(isSlow).length > 1 ? (samples[samples.findLastIndex(isSlow) + 1]?.at ?? 0) : 0;
  }
  const since = greatest(
    seriesOf(quick)
      .filter((series) => scene[LEDGER].index.sluggish.has(series))
      .map(recoveredAt),
  );
  return seriesOf(slow).some(({ samples }) => samples.some((sample) => isSlow(sample) && sample.at > since));
}

/** The Service may already use a replica that no agent has asked, and that one may be the slow one. */
export function someReplicaIsUntimed(scene: Scene): boolean {
  const asked = planned(scene, 'dns cluster').filter(({ probe, samples }) => probe.transport === 'udp' && samples[0]);
  const timed = new Set(asked.map(({ probe }) => probe.server.address));
  return scene.topology.dns.replicas.some(({ address }) => !timed.has(address));
}
