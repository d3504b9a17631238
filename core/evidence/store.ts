import { type Steps, visit } from '../basics/steps.ts';
import { kindOf } from '../kinds/table.ts';
import { checkOf, judge, sameTarget } from '../kinds/traits.ts';
import type { Fault } from '../probes/fault.ts';
import { followGroups, type Group } from '../probes/groups.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { Probe } from '../probes/probe.ts';
import { isHollow, noteRefusal } from './host-history.ts';
import type { Precedents } from './precedents.ts';
import type { Sample, Series } from './series.ts';
import { createIndex, QUICK_MS, type SeriesIndex } from './series-index.ts';

/** A minute of steady rounds. */
export const SAMPLES_KEPT = 12;
/** Large samples are kept only as far as is needed to confirm a failure. */
const LARGE_SAMPLES_KEPT = 3;
/** In a store with more series than this, one that is quick and has not failed keeps fewer samples. */
const LARGE_STORE = 10_000;
const QUIET_SAMPLES_KEPT = 4;

/** Holds one series for each probe that is planned or wanted, and so is bounded as they are. */
export interface EvidenceStore {
  series: ReadonlyMap<string, Series>;
  index: SeriesIndex;
  precedents: Precedents;
  /** Returns the groups that are new. One call must end before the next begins. */
  setPlan(groups: readonly Group[]): Steps<Group[]>;
  /** Makes room for a follow-up. */
  admit(probe: Probe): Series;
  forgetFollowUp(id: string): void;
  /** Ignores an outcome whose probe has been dropped or changed meanwhile. */
  record(probe: Probe, outcome: Outcome): void;
}

export function addSample(series: Series, sample: Sample): void {
  const { samples } = series;
  // A timeout is known later than the success of a run that began after it.
  if (sample.at >= (samples.at(-1)?.at ?? 0)) samples.push(sample);
  else samples.splice(samples.findLastIndex(({ at }) => at <= sample.at) + 1, 0, sample);
  if (samples.length > (kindOf(series.probe).hasLargeSamples ? LARGE_SAMPLES_KEPT : SAMPLES_KEPT)) samples.shift();

  if (sample.fault !== undefined) series.lastFailedAt = Math.max(series.lastFailedAt ?? sample.at, sample.at);
  if (sample.fault === undefined) {
    series.lastOkAt = Math.max(series.lastOkAt ?? sample.at, sample.at);
    if (series.failures === 0) return;
    const run = samples.slice(samples.findLastIndex(({ fault }) => fault === undefined) + 1);
    series.failures = run.length;
    series.failingSince = run[0]?.at;
  } else if (series.lastOkAt === undefined || sample.at >= series.lastOkAt) {
    series.failures++;
    series.failingSince = Math.min(series.failingSince ?? sample.at, sample.at);
  }
}

function sampleOf({ at, rttMs, answer, host, more, detail }: Outcome, fault: Fault | undefined): Sample {
  return { at, rttMs, answer, host, more, detail, fault };
}

/**
 * Takes out the oldest sample of a full series, and makes it that of a success. A new one would live long enough to
 * need a full collection, and a large cluster has 15,000 of them a second.
 */
function overwriteOldest(series: Series, outcome: Outcome): Sample | undefined {
  const oldest = series.samples.at(-QUIET_SAMPLES_KEPT);
  // A control runs faster than planned, and must keep runs from before the last timeout that it is compared with.
  const isHurried = (at: number): boolean => outcome.at - at < (QUIET_SAMPLES_KEPT - 1) * (series.everyMs ?? 0);
  if (!oldest || isHurried(oldest.at)) return undefined;
  if (series.samples.length > QUIET_SAMPLES_KEPT) series.samples = series.samples.slice(-QUIET_SAMPLES_KEPT);
  series.samples.shift();
  oldest.at = outcome.at;
  oldest.rttMs = outcome.rttMs;
  oldest.answer = outcome.answer;
  oldest.more = outcome.more;
  oldest.detail = outcome.detail;
  oldest.host = outcome.host;
  return oldest;
}

/**
 * `onSample` hears of each run of a planned probe that the metrics count. `steady` is what continuous probing holds,
 * for the store of a sweep.
 */
export function createEvidenceStore(
  onSample?: (probe: Probe, sample: Sample) => void,
  steady?: ReadonlyMap<string, Series>,
): EvidenceStore {
  const all = new Map<string, Series>();

  const index = createIndex();
  const changesOf = followGroups();

  function admit(probe: Probe, everyMs?: number): Series {
    const known = all.get(probe.id);
    const isSame = known && sameTarget(known.probe, probe);
    if (isSame && (known.everyMs !== undefined || everyMs === undefined)) {
      known.probe = probe;
      known.everyMs = everyMs ?? known.everyMs;
      return known;
    }
    if (known) index.remove(known);
    // Every field is there from the start, which keeps them all of one shape, and fast.
    const series: Series = isSame
      ? Object.assign(known, { probe, everyMs })
      : {
          probe,
          everyMs: everyMs ?? known?.everyMs,
          samples: [],
          failures: 0,
          failingSince: undefined,
          lastOkAt: undefined,
          lastFailedAt: undefined,
        };
    all.set(probe.id, series);
    index.add(series);
    return series;
  }

  function forget(id: string): void {
    const series = all.get(id);
    if (series) index.remove(series);
    all.delete(id);
  }

  return {
    series: all,
    precedents: {},
    index,
    admit: (probe) => admit(probe),
    *setPlan(groups) {
      const { added, removed } = changesOf(groups);
      const kept = new Set<Series>();
      yield* visit(added, (group) => {
        for (const { probe, everyMs } of group) kept.add(admit(probe, everyMs));
      });
      yield* visit(removed, (group) => {
        for (const { probe } of group) {
          const series = all.get(probe.id);
          if (series && !kept.has(series)) forget(probe.id);
        }
      });
      return added;
    },
    forgetFollowUp(id) {
      if (all.get(id)?.everyMs === undefined) forget(id);
    },
    record(probe, outcome) {
      const series = all.get(probe.id);
      if (!series || (series.probe !== probe && !sameTarget(series.probe, probe))) return;
      if (probe.kind === 'host') noteRefusal(outcome, [series, steady?.get(probe.id)]);
      const fault = judge(probe, outcome);
      if (!fault && isHollow(series, outcome)) return;
      const isQuiet = !fault && outcome.rttMs < QUICK_MS && !index.troubled.has(series) && !index.sluggish.has(series);
      const isBrief =
        isQuiet && all.size > LARGE_STORE && series.everyMs !== undefined && !kindOf(probe).hasLargeSamples;
      const sample = (isBrief && overwriteOldest(series, outcome)) || sampleOf(outcome, fault);
      addSample(series, sample);
      if (!isQuiet) index.sampled(series);
      if (series.everyMs !== undefined && checkOf(probe) !== undefined) onSample?.(probe, sample);
    },
  };
}
