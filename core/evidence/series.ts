import type { Fault } from '../probes/fault.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { Probe } from '../probes/probe.ts';

export interface Sample extends Omit<Outcome, 'ending'> {
  /** Absent on success. */
  fault?: Fault;
}

/** The recent runs of one probe, oldest first. */
export interface Series {
  probe: Probe;
  /** Set while it is in the plan. The rest are follow-ups: evidence, but nothing to explain. */
  everyMs?: number;
  samples: Sample[];
  /** The start and length of the present run of failures, which may be longer than `samples`. */
  failingSince?: number;
  failures: number;
  lastOkAt?: number;
  lastFailedAt?: number;
}

/** Fewer may be lost packets: at 1% loss, three in a row come once in a million. */
export const FAILURES_TO_CONFIRM = 3;

/** When its latest run began. Of a series that passes, this spares the walk to its samples. */
export function lastSampledAt(series: Series): number | undefined {
  return (series.failures === 0 ? series.lastOkAt : undefined) ?? series.samples.at(-1)?.at;
}
