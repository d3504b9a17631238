// Counts and times the runs of one node after another, in the same memory.
import { LiveSeries } from '../../core/evidence/live-series.ts';
import type { Series } from '../../core/evidence/series.ts';
import type { Fault } from '../../core/probes/fault.ts';

export class RunTally {
  all = 0;
  passed = 0;
  /** The times of those that passed, in order. What lies beyond them is left from an earlier node. */
  readonly #passedMs: number[] = [];

  readonly #count = (rttMs: number, fault: Fault | undefined): void => {
    this.all++;
    if (fault !== undefined) return;
    // For a few dozen numbers, putting each in its place is several times faster than `sort`.
    const times = this.#passedMs;
    let place = this.passed++;
    for (; place > 0 && (times[place - 1] as number) > rttMs; place--) times[place] = times[place - 1] as number;
    times[place] = rttMs;
  };

  add(series: Series): void {
    LiveSeries.eachRun(series, this.#count);
  }

  medianMs(): number | undefined {
    return this.passed > 0 ? this.#passedMs[this.passed >> 1] : undefined;
  }

  reset(): void {
    this.all = this.passed = 0;
  }
}
