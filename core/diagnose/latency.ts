// Judges latency on several samples, so that one slow reply proves nothing.

import { distinct, least, median } from '../basics/collections.ts';
import type { Series } from '../evidence/series.ts';
import { SAMPLES_KEPT } from '../evidence/store.ts';
import { leavesCluster } from '../kinds/traits.ts';
import type { DnsProbe } from '../probes/probe.ts';
import { memberAt } from '../topology/topology.ts';
import { canRun, type SeriesOf, type View } from './view.ts';

const SAMPLES_COUNTED = 6;
const SLOW_SAMPLES = 5;
const LEAST_SAMPLES = 2;
const SERIES_REPEATED = 12;
const TIMES_THE_FASTEST = 10;
// An agent that was held up this long has timed itself, not the network.
const STARVED_MS = 100;

const FEW_SERIES = 200;

type Limits = readonly [leastMs: number, mostMs: number];
export type Paces<Timed> = Record<'slow' | 'fast' | 'unknown', Timed[]>;

function recentTimes({ samples }: Series): number[] {
  return samples
    .filter(({ fault }) => !fault)
    .slice(-SAMPLES_COUNTED)
    .map(({ rttMs }) => rttMs);
}

export function typicalMs(series: Series): number | undefined {
  return median(recentTimes(series));
}

/** Repeats can fall in step with a throttled server's bursts for a while, so two slow replies call for a longer look. */
function samplesNeeded(slowReplies: number): number {
  if (slowReplies === 0) return LEAST_SAMPLES;
  return slowReplies === 1 ? SAMPLES_COUNTED : SAMPLES_KEPT;
}

/** Leaves out what fails, and asks again where the last reply was slow. */
export function sortByPace<Timed extends SeriesOf<DnsProbe>>(
  view: View,
  planned: Timed[],
  fits: (probe: DnsProbe) => boolean,
  limitsMs: Limits,
): Paces<Timed> {
  const among = (all: Timed[]): Paces<Timed> =>
    sortAll(
      view,
      all.filter(({ probe }) => fits(probe)),
      limitsMs,
    );
  if (planned.length <= FEW_SERIES) return among(planned);
  // A long list is walked only once some path is known to be slow.
  const purpose = planned[0]?.probe.purpose;
  const sluggish = [...view.sluggish].filter(
    (each): each is Timed => each.everyMs !== undefined && each.probe.kind === 'dns' && each.probe.purpose === purpose,
  );
  const first = among(distinct([...sluggish, ...planned.slice(0, FEW_SERIES / 2), ...planned.slice(-FEW_SERIES / 2)]));
  return first.slow.length > 0 ? among(planned) : first;
}

function sortAll<Timed extends Series>(view: View, all: Timed[], [leastMs, mostMs]: Limits): Paces<Timed> {
  const passing = all.filter((each) => each.failures === 0 && each.samples.length > 0 && !view.explained.has(each));
  const paces: Paces<Timed> = { slow: [], fast: [], unknown: [] };
  const limitMs = Math.min(mostMs, Math.max(leastMs, TIMES_THE_FASTEST * least(distinct(passing.map(typicalMs)))));
  for (const series of passing) {
    const { probe } = series;
    const loopDelayMs = memberAt(view.topology, probe.node, probe.network)?.state?.loopDelayMs ?? 0;
    if (loopDelayMs > STARVED_MS || !canRun(probe, view.topology)) continue;
    const slowCount = (times: number[]): number => times.filter((ms) => ms > limitMs).length;
    const recent = recentTimes(series);
    const times = series.samples.flatMap(({ fault, rttMs }) => (fault ? [] : rttMs));
    // One that is recovering must not pass for a path that was spared.
    const wasSlow = slowCount(times) >= SLOW_SAMPLES;
    const isMostlySlow = wasSlow && slowCount(times) * 2 >= times.length && slowCount(recent.slice(-4)) > 0;
    const isSlow = isMostlySlow || slowCount(recent) >= SLOW_SAMPLES;
    // A throttled server is quick now and then, so a sweep does not go by its first reply, where it can afford more.
    const isUnproven =
      view.sweep && passing.length <= SERIES_REPEATED && series.samples.length < samplesNeeded(slowCount(times));
    const inDoubt =
      wasSlow ||
      slowCount(recent.slice(-1)) > 0 ||
      (isUnproven && 'server' in probe && probe.server.role === 'replica' && !leavesCluster(probe));
    paces[isSlow ? 'slow' : inDoubt ? 'unknown' : 'fast'].push(series);
  }
  for (const { probe } of [...paces.unknown.slice(0, SERIES_REPEATED), ...paces.slow.slice(0, SERIES_REPEATED)])
    view.look(probe);
  // Among many paths one is always in doubt. It must not hold up what the others have shown.
  return all.length > FEW_SERIES && paces.slow.length > paces.unknown.length ? { ...paces, unknown: [] } : paces;
}
