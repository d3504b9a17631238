import { type PlannedProbe, type Probe, sameTarget } from '../plan/probe.ts';
import { judge } from './judge.ts';
import type { Outcome, Sample, Series } from './series.ts';

/** A minute of steady rounds. */
const SAMPLES_KEPT = 12;
/** Enough to confirm a failure; these are large. */
const HOST_SAMPLES_KEPT = 3;

/** Holds one series for each probe that is planned or wanted, and so is bounded as they are. */
export interface EvidenceStore {
  series: ReadonlyMap<string, Series>;
  setPlan(probes: PlannedProbe[]): void;
  /** Makes room for a follow-up. */
  admit(probe: Probe): Series;
  forgetFollowUp(id: string): void;
  /** Ignores an outcome whose probe has been dropped or changed meanwhile. */
  record(probe: Probe, outcome: Outcome): Sample | undefined;
}

export function addSample(series: Series, sample: Sample): void {
  const { samples } = series;
  // A timeout is known later than the success of a run that began after it.
  samples.splice(samples.findLastIndex(({ at }) => at <= sample.at) + 1, 0, sample);
  if (samples.length > (series.probe.kind === 'host' ? HOST_SAMPLES_KEPT : SAMPLES_KEPT)) samples.shift();

  if (sample.fault !== undefined) series.lastFailedAt = Math.max(series.lastFailedAt ?? sample.at, sample.at);
  if (sample.fault === undefined) {
    series.lastOkAt = Math.max(series.lastOkAt ?? sample.at, sample.at);
    const run = samples.slice(samples.findLastIndex(({ fault }) => fault === undefined) + 1);
    series.failures = run.length;
    series.failingSince = run[0]?.at;
  } else if (series.lastOkAt === undefined || sample.at >= series.lastOkAt) {
    series.failures++;
    series.failingSince = Math.min(series.failingSince ?? sample.at, sample.at);
  }
}

/** `onSample` hears of each run of a planned probe. */
export function createEvidenceStore(onSample?: (probe: Probe, sample: Sample) => void): EvidenceStore {
  const all = new Map<string, Series>();

  function admit(probe: Probe): Series {
    const known = all.get(probe.id);
    if (known && sameTarget(known.probe, probe)) {
      known.probe = probe;
      return known;
    }
    const fresh: Series = { probe, everyMs: known?.everyMs, samples: [], failures: 0 };
    all.set(probe.id, fresh);
    return fresh;
  }

  return {
    series: all,
    admit,
    setPlan(probes) {
      const planned = new Set(probes.map(({ probe }) => probe.id));
      for (const [id, { everyMs }] of all) if (everyMs !== undefined && !planned.has(id)) all.delete(id);
      for (const { probe, everyMs } of probes) admit(probe).everyMs = everyMs;
    },
    forgetFollowUp(id) {
      if (all.get(id)?.everyMs === undefined) all.delete(id);
    },
    record(probe, outcome) {
      const series = all.get(probe.id);
      if (!series || (series.probe !== probe && !sameTarget(series.probe, probe))) return undefined;
      const { at, rttMs, answer, host, more, detail } = outcome;
      const sample = { at, rttMs, answer, host, more, detail, fault: judge(probe, outcome) };
      addSample(series, sample);
      if (series.everyMs !== undefined && probe.kind !== 'report' && probe.kind !== 'inspect')
        onSample?.(probe, sample);
      return sample;
    },
  };
}
