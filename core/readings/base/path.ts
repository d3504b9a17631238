// Whether a path works: beside a failure, at present, or ever.
import { greatest, groupBy, memoized } from '../../basics/collections.ts';
import { canRun } from '../../evidence/runnable.ts';
import { FAILURES_TO_CONFIRM, lastSampledAt, type Sample, type Series } from '../../evidence/series.ts';
import { type DnsProbe, isNoReply, type Probe, type Purpose } from '../../kinds/index.ts';
import { tally } from './confirm.ts';
import { isGood, isUnknown, type Reading, type State, UNKNOWN, UNTESTABLE } from './reading.ts';
import {
  ask,
  type Failure,
  isPassing,
  LAST,
  LEDGER,
  peek,
  planned,
  type Scene,
  SERIES,
  type SeriesOf,
} from './scene.ts';

// A control must have passed this many of its latest runs, so that a lossy path does not pass for a sound one.
const CLEAN_RUNS = 4;

/** It also carries the fault and the answer of the path's latest run. */
export interface PathReading extends Reading, Pick<Sample, 'fault' | 'answer'> {
  since: number;
  [SERIES]?: Series;
}

function pathReading(state: State, series: Series | undefined, since: number): PathReading {
  const { fault, answer } = series?.samples.at(-1) ?? {};
  const reading: PathReading = { state, since, fault, answer, line: () => tally([reading]), [SERIES]: series };
  return reading;
}

const runsSince = (series: Series | undefined, { since }: Failure): Sample[] =>
  series?.samples.filter(({ at }) => at >= since) ?? [];

/** A success from before a fault began, or after it healed, would contrast two moments and not two paths. */
const passedDuring = (scene: Scene, runs: Sample[], failure: Failure): boolean =>
  runs.some(({ at, fault }) => fault === undefined && (at <= failure[LAST].at || scene[LEDGER].isPast));

/** Does the probe work while `failure` fails? This asks for it to be run. */
export function control(scene: Scene, probe: Probe | undefined, failure: Failure): PathReading {
  const series = probe && ask(scene, probe);
  const runs = runsSince(series, failure);
  const as = (state: State): PathReading => pathReading(state, series, failure.since);
  if (!probe || !canRun(probe, scene.topology)) return as('untestable');
  // It ran before an episode that has ended, and not during it, because its agent was cut off.
  if (scene[LEDGER].isPast && runs.length === 0 && series?.samples.length) return as('untestable');
  if (!series || runs.length === 0) return as('unknown');
  if (series.failures >= FAILURES_TO_CONFIRM) return as('bad');
  const isClean = runs.slice(-CLEAN_RUNS).every(({ fault }) => fault === undefined);
  return as(isClean && passedDuring(scene, runs, failure) ? 'good' : 'unknown');
}

/** A control that may have lost this many runs. By default one reply is enough to show that the far end is there. */
export function getsThrough(scene: Scene, probe: Probe | undefined, failure: Failure, mayLose = Infinity): PathReading {
  const reading = control(scene, probe, failure);
  const runs = isUnknown(reading) ? runsSince(reading[SERIES], failure) : [];
  const passes = passedDuring(scene, runs, failure) && runs.filter(({ fault }) => fault).length <= mayLose;
  return passes ? { ...reading, state: 'good' } : reading;
}

/** Whether a planned probe has yet to pass beside the failure. After an episode, it must have failed during it. */
export function mayFailToo(scene: Scene, probe: Probe | undefined, failure: Failure): boolean {
  const series = probe && peek(scene, probe);
  if (series?.everyMs === undefined) return false;
  const reading = getsThrough(scene, probe, failure);
  const passesNow = isPassing(series) && runsSince(series, failure).length > 0;
  return !isGood(reading) && (scene[LEDGER].isPast ? series.failures > 0 : !passesNow);
}

/** A control that must not be lossy itself. Where every other query is dropped, any one can fail often by chance. */
export function losslessControl(scene: Scene, probe: Probe | undefined, failure: Failure): PathReading {
  const reading = control(scene, probe, failure);
  const lost = reading[SERIES]?.samples.filter(({ fault }) => isNoReply(fault)).length ?? 0;
  return isGood(reading) && isNoReply(failure.fault) && lost > 1 ? { ...reading, state: 'unknown' } : reading;
}

/** Did the probe's latest run pass? A silent agent's last success does not count. This asks for nothing. */
export function latest(scene: Scene, probe: Probe | undefined, from = { since: 0 }): PathReading {
  const series = probe && peek(scene, probe);
  if (!probe || !canRun(probe, scene.topology)) return pathReading('untestable', series, from.since);
  return pathReading(!series?.samples.length ? 'unknown' : isPassing(series) ? 'good' : 'bad', series, from.since);
}

/** Did its latest run pass, and begin after the failure did? This asks for nothing. */
export function hasPassedSince(scene: Scene, probe: Probe, failure: Failure): boolean {
  const reading = latest(scene, probe);
  return isGood(reading) && runsSince(reading[SERIES], failure).length > 0;
}

/** The same as `latest`, and the probe is asked to run again. */
export function renewed(scene: Scene, probe: Probe, from?: { since: number }): PathReading {
  ask(scene, probe);
  return latest(scene, probe, from);
}

/** Whether the probe is planned or has been asked for, so that a line on it has something to say. */
export const wasTried = (reading: PathReading): boolean => reading[SERIES] !== undefined;

type Fits = (probe: DnsProbe) => boolean;

/** The queries of the plan that have this purpose. */
export function queries(scene: Scene, purpose: Purpose, fits: Fits = () => true): DnsProbe[] {
  return planned(scene, `dns ${purpose}`).flatMap(({ probe }) => (fits(probe) ? [probe] : []));
}

function leastFailed(fitting: SeriesOf<DnsProbe>[], limit: number): DnsProbe[] {
  return fitting
    .sort((a, b) => a.failures - b.failures)
    .slice(0, limit)
    .map(({ probe }) => probe);
}

/** The few planned queries that have failed least, and so are the likeliest to serve as controls. */
export function soundest(scene: Scene, purpose: Purpose, limit: number, fits: Fits = () => true): DnsProbe[] {
  return leastFailed(
    planned(scene, `dns ${purpose}`).filter(({ probe }) => fits(probe)),
    limit,
  );
}

const byServer = memoized((all: SeriesOf<DnsProbe>[]) => groupBy(all, ({ probe }) => probe.server.address));

/** The same among the queries for the cluster name that go to one address over UDP. */
export function soundestAt(scene: Scene, address: string, limit: number): DnsProbe[] {
  const all = byServer(planned(scene, 'dns cluster')).get(address) ?? [];
  return leastFailed(
    all.filter(({ probe }) => probe.transport === 'udp'),
    limit,
  );
}

/** Has any such planned query ever passed? If so, `probe` is one that has. */
export function everWorked(scene: Scene, purpose: Purpose, fits: Fits = () => true): Reading & { probe?: DnsProbe } {
  const all = planned(scene, `dns ${purpose}`);
  const worked = all.find(({ probe, lastOkAt }) => lastOkAt !== undefined && fits(probe));
  if (worked) return { ...pathReading('good', worked, 0), probe: worked.probe };
  const fitting = all.filter(({ probe }) => fits(probe));
  const failing = fitting.find(({ failures }) => failures > 0);
  return failing ? pathReading('bad', failing, 0) : fitting.length > 0 ? UNKNOWN : UNTESTABLE;
}

/** The addresses that have ever answered a query for the cluster name. */
export function serversThatHaveWorked(scene: Scene): Set<string> {
  const all = planned(scene, 'dns cluster');
  const make = () =>
    new Set(all.flatMap(({ probe, lastOkAt }) => (lastOkAt === undefined ? [] : probe.server.address)));
  return scene[LEDGER].shared.one({ key: `servers ${scene.topology.family}`, inputs: [all], make });
}

/** A path that runs often soon loses its failures from its samples. It may then have been down too. */
function mayHaveBeenDown({ samples, lastFailedAt }: Series): boolean {
  const faults = samples.filter(({ fault }) => fault).length;
  return faults >= FAILURES_TO_CONFIRM || (lastFailedAt !== undefined && faults === 0);
}

function recoveredAt({ samples, lastFailedAt }: Series): number {
  return lastFailedAt === undefined ? 0 : (samples.find(({ at }) => at > lastFailedAt)?.at ?? lastFailedAt);
}

/**
 * Has it failed twice since these other paths recovered? After a wide outage, old failures wait their turn to be
 * repeated, and are no sign that a part is still down. `from` says what counts as a recovery.
 */
export function afterRecovery(scene: Scene, failure: Failure, others: Probe[], from: 'outage' | 'any loss'): Reading {
  const recovered = others
    .flatMap((probe) => peek(scene, probe) ?? [])
    .filter((series) => series.failures === 0 && (from === 'any loss' || mayHaveBeenDown(series)));
  return (failure[SERIES].samples.at(-2)?.at ?? 0) >= greatest(recovered.map(recoveredAt)) ? failure : UNKNOWN;
}

/** Asks for a few of the queries whose node has had one of these failures since their last run, ahead of their turn. */
export function hurry(scene: Scene, purpose: Purpose, failures: Failure[], limit: number): void {
  if (failures.length === 0) return;
  const failingSince = new Map(failures.map(({ probe, since }) => [probe.node, since]));
  const overdue = planned(scene, `dns ${purpose}`).filter(
    (series) => (lastSampledAt(series) ?? 0) < (failingSince.get(series.probe.node) ?? 0),
  );
  for (const { probe } of overdue.slice(0, limit)) ask(scene, probe);
}
