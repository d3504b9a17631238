import { createMemo, type Memo } from '../basics/memo.ts';
import { agentId } from '../cluster/origin.ts';
import { FAILURES_TO_CONFIRM, type Sample, type Series } from '../evidence/series.ts';
import type { Shelf } from '../evidence/series-index.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { isLocal, isLookup, isWatchedForLoss, levelOf, sameTarget } from '../kinds/traits.ts';
import { repeatedBy, runsOf } from '../probes/burst.ts';
import { type Fault, isNoReply } from '../probes/fault.ts';
import type { DnsProbe, LookupProbe, Probe, Question } from '../probes/probe.ts';
import type { Topology } from '../topology/topology.ts';

/** A planned probe whose latest run failed, or that fails now and then. */
export interface Failure<Kind extends Probe = Probe> {
  probe: Kind;
  series: Series;
  since: number;
  last: Sample & { fault: Fault };
  confirmed: boolean;
  /** Its latest run passed. It is here to be claimed, and for the causes of partial loss. */
  lapsed?: true;
}

/** `untested`: nobody can run it. `unknown`: it has been asked for, and the answer is not in yet. */
export type Check = 'works' | 'fails' | 'unknown' | 'untested';

type ProbeOf<Kind extends Probe['kind']> = Probe & { kind: Kind };
export type SeriesOf<Kind extends Probe> = Series & { probe: Kind };

export interface View extends Omit<Snapshot, 'series' | 'index'> {
  topology: Topology;
  failures: Failure[];
  /** Those whose failures an earlier cause has named. They tell nothing of any other fault. */
  explained: ReadonlySet<Series>;
  /** The nodes that earlier causes have named. */
  blamed: ReadonlySet<string>;
  /** The same list until the plan changes it. */
  planned<Kind extends Shelf>(shelf: Kind): SeriesOf<Kind extends Probe['kind'] ? ProbeOf<Kind> : DnsProbe>[];
  /** Lets causes share what they work out from the same failures. It lasts for one diagnosis. */
  shared: Memo;
  followUps: Series[];
  sluggish: ReadonlySet<Series>;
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
const LAPSE_ROUNDS = 3;

export function canRun(probe: Probe, topology: Topology): boolean {
  if (isLocal(probe)) return true;
  const member = topology.members.get(agentId(probe));
  return member?.reporting === true && levelOf(probe) <= (member.state?.facts.probeLevel ?? 0);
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

/** `witness` is the planned series itself, or its bursts. */
function lapseOf(series: Series, witness: Series, { now, settings }: Snapshot): Failure | undefined {
  const { probe, everyMs, failures } = series;
  if (everyMs === undefined || failures > 0 || !isWatchedForLoss(probe)) return undefined;
  const lost = witness.samples.filter(
    ({ at, fault }) => isNoReply(fault) && now - at < LAPSE_ROUNDS * settings.roundMs,
  );
  const [first] = lost;
  const last = lost.at(-1);
  if (!first || !last?.fault) return undefined;
  return { probe, series, since: first.at, last: { ...last, fault: last.fault }, confirmed: false, lapsed: true };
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
  const { series, index, ...rest } = snapshot;

  function peek(probe: Probe): Series | undefined {
    const known = series.get(probe.id);
    return known && sameTarget(known.probe, probe) ? known : undefined;
  }

  function look(probe: Probe): Series | undefined {
    if (canRun(probe, topology)) wanted.set(probe.id, probe);
    return peek(probe);
  }

  const failures = new Map<Series, Failure>();
  for (const each of index.troubled) {
    const planned = runsOf(each.probe) ? series.get(repeatedBy(each.probe)) : each;
    const failure = planned && (failureOf(planned, snapshot, topology) ?? lapseOf(planned, each, snapshot));
    if (!failure || !canRun(failure.probe, topology)) continue;
    if (failure.last.at > (failures.get(failure.series)?.last.at ?? -1)) failures.set(failure.series, failure);
  }

  return {
    ...rest,
    topology,
    failures: [...failures.values()],
    explained: new Set(),
    blamed: new Set(),
    followUps: [...index.followUps],
    sluggish: index.sluggish,
    shared: createMemo(),
    peek,
    look,
    check: (control, failure) => (control && canRun(control, topology) ? contrast(look(control), failure) : 'untested'),
    planned: index.planned as View['planned'],
  };
}

/** Lapses aside. */
export function failuresOf<Kind extends Probe['kind']>({ failures }: View, kind: Kind): Failure<ProbeOf<Kind>>[] {
  return failures.filter(
    (failure): failure is Failure<ProbeOf<Kind>> => failure.probe.kind === kind && !failure.lapsed,
  );
}

export function lookupFailures({ failures }: View): Failure<LookupProbe>[] {
  return failures.filter((failure): failure is Failure<LookupProbe> => isLookup(failure.probe));
}

export function dnsFailures(view: View, purpose: Question['purpose']): Failure<DnsProbe>[] {
  return failuresOf(view, 'dns').filter(({ probe }) => probe.purpose === purpose);
}

/** Those that got no reply, lapses included. */
export function unanswered(view: View, purpose: Question['purpose']): Failure<DnsProbe>[] {
  return view.failures.filter(
    (failure): failure is Failure<DnsProbe> =>
      failure.probe.kind === 'dns' && failure.probe.purpose === purpose && isNoReply(failure.last.fault),
  );
}

export function plannedDns(view: View, purpose: Question['purpose']): SeriesOf<DnsProbe>[] {
  return view.planned(`dns ${purpose}`);
}

/** Like `check`, where one reply is proof enough: a lossy path still shows that its far end is there. */
export function getsThrough(view: View, control: Probe | undefined, failure: Failure): Check {
  const check = view.check(control, failure);
  const passed = ({ at, fault }: Sample): boolean => !fault && at >= failure.since && at <= failure.last.at;
  return check === 'unknown' && control && view.peek(control)?.samples.some(passed) ? 'works' : check;
}

/** Fails as soon as one does, or cannot be run. */
export function allWork(checks: Check[]): Check {
  return (['fails', 'untested', 'unknown'] as const).find((check) => checks.includes(check)) ?? 'works';
}

/** Works if any does; fails once all that can be run have failed. */
export function anyWorks(checks: Check[]): Check {
  return (['works', 'unknown', 'fails'] as const).find((check) => checks.includes(check)) ?? 'untested';
}
