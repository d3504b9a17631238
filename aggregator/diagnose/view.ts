import { groupBy } from '../collections.ts';
import { FAILURES_TO_CONFIRM, type Fault, type Sample, type Series } from '../evidence/series.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import {
  agentId,
  type DnsProbe,
  isLocal,
  isLookup,
  type LookupProbe,
  type Probe,
  type Question,
  sameTarget,
} from '../plan/probe.ts';
import type { Topology } from '../plan/topology.ts';

/** A planned probe whose latest run failed. */
export interface Failure<Kind extends Probe = Probe> {
  probe: Kind;
  series: Series;
  since: number;
  last: Sample & { fault: Fault };
  confirmed: boolean;
}

/** `untested`: nobody can run it. `unknown`: it has been asked for, and the answer is not in yet. */
export type Check = 'works' | 'fails' | 'unknown' | 'untested';

type ProbeOf<Kind extends Probe['kind']> = Probe & { kind: Kind };
export type SeriesOf<Kind extends Probe> = Series & { probe: Kind };

export interface View extends Omit<Snapshot, 'series'> {
  topology: Topology;
  failures: Failure[];
  planned<Kind extends Probe['kind']>(kind: Kind): SeriesOf<ProbeOf<Kind>>[];
  /** What is known of a probe, without asking for it. */
  peek(probe: Probe): Series | undefined;
  /** The same, and asks that it be run again. */
  look(probe: Probe): Series | undefined;
  /** Looks at how a control fared while `failure` was failing. */
  check(control: Probe | undefined, failure: Failure): Check;
}

// A control must have passed this many of its latest runs, so that a lossy path does not pass for a sound one.
const CLEAN_RUNS = 4;
// Failing probes are repeated at least once a round, budget permitting.
const STALE_AFTER_ROUNDS = 6;

export function canRun(probe: Probe, topology: Topology): boolean {
  return isLocal(probe) || topology.members.get(agentId(probe))?.reporting === true;
}

export function failureOf(series: Series, snapshot: Snapshot, topology: Topology): Failure | undefined {
  const { probe, failingSince, everyMs } = series;
  if (failingSince === undefined || everyMs === undefined || !canRun(probe, topology)) return undefined;
  const last = series.samples.at(-1);
  if (last?.fault === undefined) return undefined;
  if (snapshot.now - last.at > everyMs + STALE_AFTER_ROUNDS * snapshot.settings.roundMs) return undefined;
  // A host's probe takes several timeouts, and a sweep has time for only one repeat.
  const confirmed = series.failures >= (snapshot.sweep && probe.kind === 'host' ? 2 : FAILURES_TO_CONFIRM);
  return { probe, series, since: failingSince, last: { ...last, fault: last.fault }, confirmed };
}

/**
 * A success counts only between two runs of the failure. One from before a fault began, or after it
 * healed, would contrast two moments instead of two paths.
 */
export function contrast(control: Series | undefined, failure: Failure): Check {
  const since = control?.samples.filter(({ at }) => at >= failure.since) ?? [];
  if (!control || since.length === 0) return 'unknown';
  if (control.failures >= FAILURES_TO_CONFIRM) return 'fails';
  const clean = since.slice(-CLEAN_RUNS).every(({ fault }) => fault === undefined);
  return clean && since.some(({ at, fault }) => fault === undefined && at <= failure.last.at) ? 'works' : 'unknown';
}

export function createView(snapshot: Snapshot, topology: Topology, wanted: Map<string, Probe>): View {
  const { series, ...rest } = snapshot;
  let byKind: Map<string, Series[]> | undefined;

  function peek(probe: Probe): Series | undefined {
    const known = series.get(probe.id);
    return known && sameTarget(known.probe, probe) ? known : undefined;
  }

  function look(probe: Probe): Series | undefined {
    if (canRun(probe, topology)) wanted.set(probe.id, probe);
    return peek(probe);
  }

  const failures: Failure[] = [];
  for (const each of series.values()) {
    const failure = failureOf(each, snapshot, topology);
    if (failure) failures.push(failure);
  }

  return {
    ...rest,
    topology,
    failures,
    peek,
    look,
    check: (control, failure) => (control && canRun(control, topology) ? contrast(look(control), failure) : 'untested'),
    planned<Kind extends Probe['kind']>(kind: Kind) {
      byKind ??= groupBy(series.values(), ({ probe, everyMs }) => (everyMs === undefined ? '' : probe.kind));
      return (byKind.get(kind) ?? []) as SeriesOf<ProbeOf<Kind>>[];
    },
  };
}

export function failuresOf<Kind extends Probe['kind']>({ failures }: View, kind: Kind): Failure<ProbeOf<Kind>>[] {
  return failures.filter((failure): failure is Failure<ProbeOf<Kind>> => failure.probe.kind === kind);
}

export function lookupFailures({ failures }: View): Failure<LookupProbe>[] {
  return failures.filter((failure): failure is Failure<LookupProbe> => isLookup(failure.probe));
}

export function dnsFailures(view: View, purpose: Question['purpose']): Failure<DnsProbe>[] {
  return failuresOf(view, 'dns').filter(({ probe }) => probe.purpose === purpose);
}

export function plannedDns(view: View, purpose: Question['purpose']): SeriesOf<DnsProbe>[] {
  return view.planned('dns').filter(({ probe }) => probe.purpose === purpose);
}

/** Works if any does; fails once all that can be run have failed. */
export function anyWorks(checks: Check[]): Check {
  return (['works', 'unknown', 'fails'] as const).find((check) => checks.includes(check)) ?? 'untested';
}
