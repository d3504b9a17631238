import { distinct, least } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { Series } from '../evidence/series.ts';
import { faultWords } from '../probes/fault.ts';
import type { Failure } from './view.ts';

/** "3 of 24 answered", over the runs since a moment. */
export function tally(all: Iterable<Series | undefined>, since: number): string {
  const samples = distinct(all).flatMap((series) => series.samples.filter(({ at }) => at >= since));
  if (samples.length === 0) return 'not checked';
  return `${samples.filter(({ fault }) => fault === undefined).length} of ${samples.length} answered`;
}

/** The same, for failures since the first of them began. */
export function tallyOf(failures: Failure[]): string {
  return tally(
    failures.map(({ series }) => series),
    least(failures.map(({ since }) => since)),
  );
}

export function faults(failures: Failure[]): string {
  return list(failures.map(({ last }) => faultWords(last.fault)));
}
