// The steady probes between nodes and to DNS replicas, with UDP and TCP folded into one path.
import { addTo } from '../../core/basics/collections.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import type { Series } from '../../core/evidence/series.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { byHealth, type Health, healthOf } from './health.ts';

export type PathKind = 'pod' | 'host' | 'dns';

export interface Path {
  kind: PathKind;
  from: string;
  /** A node or, for `dns`, a replica's pod. */
  to: string;
  health: Health;
  /** How it fails, such as "udp timeout". */
  faults: string[];
  /** Of the last run, where it passed. */
  rttMs?: number;
}

type Leg = Pick<Path, 'kind' | 'from' | 'to'> & { transport: string; series: Series };

function legOf(series: Series): Leg | undefined {
  const { probe, everyMs } = series;
  if (everyMs === undefined) return undefined;
  if (probe.kind === 'echo' && probe.peer !== probe.node)
    return {
      kind: probe.network,
      from: probe.node,
      to: probe.peer,
      transport: probe.bytes ? 'full-size udp' : probe.transport,
      series,
    };
  if (probe.kind !== 'dns' || probe.purpose !== 'cluster' || probe.server.role !== 'replica') return undefined;
  const { pod, address } = probe.server;
  return { kind: 'dns', from: probe.node, to: pod ?? address, transport: probe.transport, series };
}

function foldLegs({ kind, from, to }: Leg, legs: Leg[], assessment: Assessment): Path {
  // TCP runs seldom, and its first result is not waited for.
  const known = legs
    .map(({ transport, series }) => ({ transport, health: healthOf(series, assessment), last: series.samples.at(-1) }))
    .filter(({ health }) => health !== 'unknown')
    .sort(byHealth);
  const health = known[0]?.health ?? 'unknown';
  const faults = known.filter(({ last }) => last?.fault).map(({ transport, last }) => `${transport} ${last?.fault}`);
  return { kind, from, to, health, faults, rttMs: health === 'ok' ? known[0]?.last?.rttMs : undefined };
}

export function* pathsOf(assessment: Assessment): Steps<Path[]> {
  const byNode = new Map<string, Leg[]>();
  for (const shelf of ['echo', 'dns cluster'] as const) {
    yield* visit(assessment.snapshot.index.planned(shelf), (series) => {
      const leg = legOf(series);
      if (leg) addTo(byNode, leg.from, leg);
    });
  }
  const paths: Path[] = [];
  // A node has a few dozen legs at most, so searching them is cheaper than a key for each.
  yield* visit(byNode.values(), (legs) => {
    for (const leg of legs) {
      const isAlongside = ({ kind, to }: Leg): boolean => kind === leg.kind && to === leg.to;
      if (legs.find(isAlongside) === leg) paths.push(foldLegs(leg, legs.filter(isAlongside), assessment));
    }
  });
  return paths;
}
