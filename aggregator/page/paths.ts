// The steady probes between nodes and to DNS replicas, with UDP and TCP folded into one path.
import { addTo } from '../../core/basics/collections.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import type { Series } from '../../core/evidence/series.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { Probe } from '../../core/probes/probe.ts';
import { byHealth, type Health, healthOf, isWorse } from './health.ts';

export type PathKind = 'pod' | 'host' | 'dns';

/** What is needed to count a path. Only the few that are shown get more. */
export interface BriefPath {
  kind: PathKind;
  from: string;
  /** A node or, for `dns`, a replica's pod. */
  to: string;
  health: Health;
}

export interface Path extends BriefPath {
  /** How it fails, such as "udp timeout". */
  faults: string[];
  /** Of the last run, where it passed. */
  rttMs?: number;
}

const pathKindOf = (probe: Probe): PathKind => (probe.kind === 'echo' ? probe.network : 'dns');

function farEndOf(probe: Probe): string | undefined {
  if (probe.kind === 'echo') return probe.peer === probe.node ? undefined : probe.peer;
  return probe.kind === 'dns' && probe.server.role === 'replica'
    ? (probe.server.pod ?? probe.server.address)
    : undefined;
}

function transportOf(probe: Probe): string | undefined {
  if (probe.kind === 'echo' && probe.bytes) return 'full-size udp';
  return 'transport' in probe ? probe.transport : undefined;
}

/** A leg is one of the probes on a path. */
export function* legsBySender({ snapshot }: Assessment): Steps<Map<string, Series[]>> {
  const bySender = new Map<string, Series[]>();
  for (const shelf of ['echo', 'dns cluster'] as const) {
    yield* visit(snapshot.index.planned(shelf), (series) => {
      if (farEndOf(series.probe) !== undefined) addTo(bySender, series.probe.node, series);
    });
  }
  return bySender;
}

/** A node has a few dozen legs at most, so searching them is cheaper than a key for each. */
export function pathsFrom(legs: Series[], assessment: Assessment): BriefPath[] {
  const paths: BriefPath[] = [];
  for (const series of legs) {
    const { probe } = series;
    const kind = pathKindOf(probe);
    const to = farEndOf(probe) ?? '';
    const health = healthOf(series, assessment);
    const path = paths.find((each) => each.kind === kind && each.to === to);
    if (!path) paths.push({ kind, from: probe.node, to, health });
    // TCP runs seldom, and its first result is not waited for.
    else if (health !== 'unknown' && (path.health === 'unknown' || isWorse(health, path.health))) path.health = health;
  }
  return paths;
}

/** `legs` are all those of its sender. */
export function inDetail(path: BriefPath, legs: Series[], assessment: Assessment): Path {
  const known = legs
    .filter(({ probe }) => pathKindOf(probe) === path.kind && farEndOf(probe) === path.to)
    .map((series) => ({ probe: series.probe, health: healthOf(series, assessment), last: series.samples.at(-1) }))
    .filter(({ health }) => health !== 'unknown')
    .sort(byHealth);
  const faults = known.flatMap(({ probe, last }) => (last?.fault ? `${transportOf(probe)} ${last.fault}` : []));
  return { ...path, faults, rttMs: path.health === 'ok' ? known[0]?.last?.rttMs : undefined };
}
