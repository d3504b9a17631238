// A series as the store holds it. A large cluster has 200,000, and nearly all keep getting the same quick reply.
import type { Outcome } from '../probes/outcome.ts';
import type { Probe } from '../probes/probe.ts';
import type { Sample, Series } from './series.ts';

/** In a large store, a series that is quick and has not failed keeps only this many samples. */
export const QUIET_SAMPLES_KEPT = 4;

// The start and the duration of each run, oldest first. Places that no run has filled yet come before the others.
const NO_RUNS: readonly number[] = Array.from({ length: 2 * QUIET_SAMPLES_KEPT }, () => Number.NaN).slice();
const NEWEST = NO_RUNS.length - 2;

/** A control runs faster than planned, and must keep runs from before the last timeout that it is compared with. */
export function isHurried({ everyMs = 0 }: Series, oldestAt: number, at: number): boolean {
  return at - oldestAt < (QUIET_SAMPLES_KEPT - 1) * everyMs;
}

/**
 * While its samples differ only in their times, it can be folded into one reply and a list of numbers. That takes a
 * third of the memory, and a further run leaves nothing to collect. Readers cannot tell, and get copies of the samples.
 */
export class LiveSeries implements Series {
  probe: Probe;
  everyMs: number | undefined;
  failures = 0;
  failingSince: number | undefined;
  lastFailedAt: number | undefined;
  declare samples: Sample[];
  declare lastOkAt: number | undefined;

  #samples: Sample[] | undefined;
  #lastOkAt: number | undefined;
  #times: number[] | undefined;
  #answer: Sample['answer'];
  #more: Sample['more'];
  /** The probe by which the folded reply was judged. */
  #passedAs: Probe | undefined;

  // Accessors of the prototype would be left out of a copy, and of JSON.
  static readonly #SAMPLES: PropertyDescriptor & ThisType<LiveSeries> = {
    enumerable: true,
    get(): Sample[] {
      return this.#samples ?? this.#unfolded();
    },
    set(samples: Sample[]) {
      this.#lastOkAt = this.lastOkAt;
      this.#samples = samples;
      this.#times = this.#answer = this.#more = this.#passedAs = undefined;
    },
  };

  static readonly #LAST_OK_AT: PropertyDescriptor & ThisType<LiveSeries> = {
    enumerable: true,
    get(): number | undefined {
      return this.#times ? this.#times[NEWEST] : this.#lastOkAt;
    },
    set(at: number | undefined) {
      if (this.#times) this.samples = this.#unfolded();
      this.#lastOkAt = at;
    },
  };

  constructor(probe: Probe, everyMs: number | undefined) {
    this.probe = probe;
    this.everyMs = everyMs;
    Object.defineProperty(this, 'samples', LiveSeries.#SAMPLES);
    Object.defineProperty(this, 'lastOkAt', LiveSeries.#LAST_OK_AT);
  }

  #unfolded(): Sample[] {
    const samples: Sample[] = [];
    const times = this.#times ?? NO_RUNS;
    const answer = this.#answer;
    const more = this.#more;
    for (let place = 0; place <= NEWEST; place += 2) {
      const at = times[place] as number;
      const rttMs = times[place + 1] as number;
      if (!Number.isNaN(at))
        samples.push({ at, rttMs, answer, host: undefined, more, detail: undefined, fault: undefined });
    }
    return samples;
  }

  /** What its latest run was told. This spares a walk of many series the copies of their samples. */
  static latestParticulars(series: Series): Sample['more'] {
    if (#times in series && series.#times) return series.#more;
    return series.samples.at(-1)?.more;
  }

  /** Calls back for each of its samples, oldest first, and likewise makes no copies. */
  static eachRun(series: Series, onRun: (rttMs: number, fault: Sample['fault'], at: number) => void): void {
    const times = #times in series ? series.#times : undefined;
    if (!times) {
      for (const { rttMs, fault, at } of series.samples) onRun(rttMs, fault, at);
      return;
    }
    for (let place = 0; place <= NEWEST; place += 2)
      if (!Number.isNaN(times[place])) onRun(times[place + 1] as number, undefined, times[place] as number);
  }

  /** Folds it, if its samples are few and all like this answered outcome, which has just passed as that probe's. */
  fold(probe: Probe, { answer, more }: Outcome): void {
    const { samples } = this;
    const isAlike = (each: Sample): boolean =>
      each.answer === answer && each.more === more && !each.host && !each.detail && !each.fault;
    if (samples.length > QUIET_SAMPLES_KEPT || !samples.every(isAlike)) return;
    const times = NO_RUNS.slice();
    let place = times.length - 2 * samples.length;
    for (const { at, rttMs } of samples) {
      times[place++] = at;
      times[place++] = rttMs;
    }
    this.#samples = this.#lastOkAt = undefined;
    this.#times = times;
    this.#answer = answer;
    this.#more = more;
    this.#passedAs = probe;
  }

  /** Adds a quick run to a folded series. It is false, and adds nothing, unless the run is one more of the same. */
  repeat(probe: Probe, { at, rttMs, ending, answer, more, host, detail }: Outcome): boolean {
    const times = this.#times;
    if (!times || probe !== this.#passedAs || answer !== this.#answer || more !== this.#more) return false;
    if (ending !== 'answered' || host || detail) return false;
    if (at < (times[NEWEST] as number) || isHurried(this, times[0] as number, at)) return false;
    for (let place = 0; place < NEWEST; place++) times[place] = times[place + 2] as number;
    times[NEWEST] = at;
    times[NEWEST + 1] = rttMs;
    return true;
  }

  /** The store has dropped it, so it takes no more runs from anyone who still holds it. */
  retire(): void {
    this.#passedAs = undefined;
  }
}
