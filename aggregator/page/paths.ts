// The steady probes between nodes and to DNS replicas, with UDP and TCP folded into one path.
import { distinct, groupBy } from '../collections.ts';
import type { Series } from '../evidence/series.ts';
import type { Assessment } from '../loop/monitor.ts';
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

export function pathsOf(assessment: Assessment): Path[] {
  const legs = distinct([...assessment.snapshot.series.values()].map(legOf));
  return [...groupBy(legs, ({ kind, from, to }) => `${kind} ${from} ${to}`).values()].flatMap((group) => {
    // TCP runs seldom, and its first result is not waited for.
    const known = group
      .map((leg) => ({ ...leg, health: healthOf(leg.series, assessment), last: leg.series.samples.at(-1) }))
      .filter(({ health }) => health !== 'unknown')
      .sort(byHealth);
    const health = known[0]?.health ?? 'unknown';
    const faults = known.flatMap(({ transport, last }) => (last?.fault ? [`${transport} ${last.fault}`] : []));
    const rttMs = health === 'ok' ? known[0]?.last?.rttMs : undefined;
    return group.slice(0, 1).map(({ kind, from, to }) => ({ kind, from, to, health, faults, rttMs }));
  });
}
