// Decides which series count as failing, and when a failure is confirmed.
import { distinct, least } from '../../basics/collections.ts';
import { type Steps, visit } from '../../basics/steps.ts';
import { list } from '../../basics/words.ts';
import { LiveSeries } from '../../evidence/live-series.ts';
import { canRun } from '../../evidence/runnable.ts';
import { FAILURES_TO_CONFIRM, type Sample, type Series } from '../../evidence/series.ts';
import type { Snapshot } from '../../evidence/snapshot.ts';
import { faultWords, isNoReply, isWatchedForLoss, repeatedBy, runsOf } from '../../kinds/index.ts';
import type { Topology } from '../../topology/topology.ts';
import { type Failure, LAST, SERIES } from './scene.ts';

// Failing probes are repeated at least once a round, budget permitting.
const STALE_AFTER_ROUNDS = 6;
const LAPSE_ROUNDS = 3;

/** Gives "3 of 24 answered", over the runs since the first of these began, or since `from` did. */
export function tally(paths: { since: number; [SERIES]?: Series }[], from?: { since: number }): string {
  const since = from?.since ?? least(paths.map((path) => path.since));
  let [runs, answered] = [0, 0];
  function count(_: number, fault: Sample['fault'], at: number): void {
    if (at >= since) runs++;
    if (at >= since && fault === undefined) answered++;
  }
  for (const series of distinct(paths.map((path) => path[SERIES]))) LiveSeries.eachRun(series, count);
  return runs === 0 ? 'not checked' : `${answered} of ${runs} answered`;
}

export const faults = (failures: Failure[]): string => list(failures.map(({ fault }) => faultWords(fault)));

/** Gives "0 of 9 answered (timeout)". */
export const lineOf = (failures: Failure[]): string => `${tally(failures)} (${faults(failures)})`;

function line(this: Failure): string {
  return lineOf([this]);
}

function failure(series: Series, since: number, last: Sample, state: Failure['state']): Failure | undefined {
  const { fault, answer, host, detail, more } = last;
  const { probe } = series;
  const responder = more?.responder;
  return fault && { state, line, since, fault, probe, answer, host, detail, responder, [SERIES]: series, [LAST]: last };
}

export function failureOf(series: Series, snapshot: Snapshot, topology: Topology): Failure | undefined {
  const { probe, failingSince, everyMs } = series;
  if (failingSince === undefined || everyMs === undefined || !canRun(probe, topology)) return undefined;
  const last = series.samples.at(-1);
  if (!last || snapshot.now - last.at > everyMs + STALE_AFTER_ROUNDS * snapshot.settings.roundMs) return undefined;
  // An ingress host's probe takes several timeouts, and a sweep has time for only one repeat.
  const needed = snapshot.sweep && probe.kind === 'host' ? 2 : FAILURES_TO_CONFIRM;
  return failure(series, failingSince, last, series.failures >= needed ? 'bad' : 'unknown');
}

/** A lapse is a recent loss on a path whose latest run passed. `witness` is the path's own series, or its bursts. */
function lapseOf(series: Series, witness: Series, { now, settings }: Snapshot): Failure | undefined {
  if (series.everyMs === undefined || series.failures > 0 || !isWatchedForLoss(series.probe)) return undefined;
  const lost = witness.samples.filter(
    ({ at, fault }) => isNoReply(fault) && now - at < LAPSE_ROUNDS * settings.roundMs,
  );
  const [first, last] = [lost[0], lost.at(-1)];
  return first && last && failure(series, first.at, last, 'unknown');
}

export function* findFailures(snapshot: Snapshot, topology: Topology): Steps<Failure[]> {
  const failures = new Map<Series, Failure>();
  yield* visit(snapshot.index.troubled, (each) => {
    const series = runsOf(each.probe) ? snapshot.series.get(repeatedBy(each.probe)) : each;
    const found = series && (failureOf(series, snapshot, topology) ?? lapseOf(series, each, snapshot));
    if (!found || !canRun(found.probe, topology)) return;
    if (found[LAST].at > (failures.get(series)?.[LAST].at ?? -1)) failures.set(series, found);
  });
  return [...failures.values()];
}
