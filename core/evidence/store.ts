import { type Steps, visit } from '../basics/steps.ts';
import { kindOf } from '../kinds/table.ts';
import { checkOf, judge, sameTarget } from '../kinds/traits.ts';
import type { Fault } from '../probes/fault.ts';
import { followGroups, type Group } from '../probes/groups.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { Probe } from '../probes/probe.ts';
import { isHollow, noteRefusal } from './host-history.ts';
import { isHurried, LiveSeries, QUIET_SAMPLES_KEPT } from './live-series.ts';
import type { Precedents } from './precedents.ts';
import type { Sample, Series } from './series.ts';
import { createIndex, QUICK_MS, type SeriesIndex } from './series-index.ts';

/** A minute of steady rounds. */
export const SAMPLES_KEPT = 12;
/** Large samples are kept only as far as is needed to confirm a failure. */
const LARGE_SAMPLES_KEPT = 3;
/** In a store with more series than this, one that is quick and has not failed keeps fewer samples. */
const LARGE_STORE = 10_000;
/** Ten seconds' worth in the largest cluster. Past this many, the samples no longer hold still. */
const MAX_WAITING_OUTCOMES = 200_000;
const RECORDED_PER_STEP = 2000;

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
  record: RecordOutcome;
  /** Keeps the samples as they are until the work is done. What comes in between its steps is recorded after it. */
  holdStill<T>(work: Steps<T>): Steps<T>;
}

/**
 * Ignores an outcome whose probe has been dropped or changed meanwhile. Passing back what it returned for the probe's
 * run before only saves work.
 */
export type RecordOutcome = (probe: Probe, outcome: Outcome, hint?: LiveSeries) => LiveSeries | undefined;

export function addSample(series: Series, sample: Sample): void {
  const { samples } = series;
  // Those of a folded series are copies until they are put back.
  series.samples = samples;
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

/** Makes room for one more sample in a quiet series. */
function dropOldest(series: Series, { at }: Outcome): void {
  const { samples } = series;
  const oldest = samples.at(-QUIET_SAMPLES_KEPT);
  if (oldest && !isHurried(series, oldest.at, at)) series.samples = samples.slice(1 - QUIET_SAMPLES_KEPT);
}

/**
 * `onSample` hears of each run of a planned probe that the metrics count. `steady` is what continuous probing holds,
 * for the store of a sweep.
 */
export function createEvidenceStore(
  onSample?: (probe: Probe, sample: Sample) => void,
  steady?: ReadonlyMap<string, Series>,
): EvidenceStore {
  const all = new Map<string, LiveSeries>();

  const index = createIndex();
  const changesOf = followGroups();
  let waiting: Parameters<RecordOutcome>[] | undefined;

  function admit(probe: Probe, everyMs?: number): Series {
    const known = all.get(probe.id);
    const isSame = known && sameTarget(known.probe, probe);
    if (isSame && (known.everyMs !== undefined || everyMs === undefined)) {
      known.probe = probe;
      known.everyMs = everyMs ?? known.everyMs;
      return known;
    }
    if (known) index.remove(known);
    known?.retire();
    const series = isSame ? Object.assign(known, { probe, everyMs }) : new LiveSeries(probe, everyMs ?? known?.everyMs);
    all.set(probe.id, series);
    index.add(series);
    return series;
  }

  function forget(id: string): void {
    const series = all.get(id);
    if (series) index.remove(series);
    series?.retire();
    all.delete(id);
  }

  function isRepeat(series: LiveSeries, probe: Probe, outcome: Outcome): boolean {
    if (outcome.rttMs >= QUICK_MS || all.size <= LARGE_STORE || !series.repeat(probe, outcome)) return false;
    if (checkOf(probe) !== undefined) onSample?.(probe, outcome);
    return true;
  }

  function add(series: LiveSeries, probe: Probe, outcome: Outcome): void {
    if (probe.kind === 'host') noteRefusal(outcome, [series, steady?.get(probe.id)]);
    const fault = judge(probe, outcome);
    if (!fault && probe.kind === 'host' && isHollow(series, outcome)) return;
    const isQuiet = !fault && outcome.rttMs < QUICK_MS && !index.troubled.has(series) && !index.sluggish.has(series);
    const isBrief = isQuiet && all.size > LARGE_STORE && series.everyMs !== undefined && !kindOf(probe).hasLargeSamples;
    const sample = sampleOf(outcome, fault);
    if (isBrief) dropOldest(series, outcome);
    addSample(series, sample);
    if (isBrief && outcome.ending === 'answered') series.fold(probe, outcome);
    if (!isQuiet) index.sampled(series);
    if (series.everyMs !== undefined && checkOf(probe) !== undefined) onSample?.(probe, sample);
  }

  const record: RecordOutcome = (probe, outcome, hint) => {
    if (hint && isRepeat(hint, probe, outcome)) return hint;
    const series = all.get(probe.id);
    if (!series || (series.probe !== probe && !sameTarget(series.probe, probe))) return undefined;
    if (!isRepeat(series, probe, outcome)) add(series, probe, outcome);
    return series;
  };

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
    record(probe, outcome, hint) {
      if (!waiting) return record(probe, outcome, hint);
      if (waiting.push([probe, outcome, hint]) >= MAX_WAITING_OUTCOMES)
        for (const each of waiting.splice(0)) record(...each);
      return hint;
    },
    *holdStill(work) {
      waiting = [];
      const result = yield* work;
      while (waiting.length > 0) {
        for (const each of waiting.splice(0, RECORDED_PER_STEP)) record(...each);
        if (waiting.length > 0) yield;
      }
      waiting = undefined;
      return result;
    },
  };
}
