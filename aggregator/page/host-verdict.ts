// What the diagnosis made of each ingress host, so that a row never contradicts the findings above it.
import { memoized } from '../../core/basics/collections.ts';
import type { HostInfo } from '../../core/cluster/host-info.ts';
import type { Series } from '../../core/evidence/series.ts';
import type { OpenFinding } from '../../core/findings/tracker.ts';
import { type Inspection, inspect } from '../../core/ingress/links/inspect.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { muteOf } from '../../core/report/mutes.ts';
import { explanationsOf } from '../../core/report/results.ts';
import { type Health, healthOf } from './health.ts';

export interface HostVerdict {
  host: HostInfo;
  health: Health;
  checkedAt?: number;
  /** Of its last probe, while that is fresh. */
  inspection?: Inspection;
  /** The code of the link at which its last probe failed, or `lookup` if that got no answer from DNS. */
  failedAt?: string;
  problem?: Pick<OpenFinding, 'code' | 'summary' | 'fix'>;
  note?: string;
}

const UNDECIDED = 'It fails, and it is too early to say why.';

export function judgeHosts(assessment: Assessment): (host: HostInfo) => HostVerdict {
  const { snapshot, diagnosis, findings } = assessment;
  const probed = new Map<string, Series>();
  for (const series of snapshot.index.planned('host'))
    if (series.probe.kind === 'host') probed.set(series.probe.host.name, series);
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const excused = new Set(diagnosis.expected.map(({ probe }) => probe.id));
  // Thousands of hosts may share one note, or one finding.
  const excuses = new Map(
    diagnosis.notChecked.toReversed().flatMap(({ names, reason }) => names.map((name) => [name, reason] as const)),
  );
  const muteOfFinding = memoized((finding: OpenFinding) => muteOf(finding, snapshot));

  return (host) => {
    const series = probed.get(host.name);
    if (series?.probe.kind !== 'host') return { host, health: 'unknown' };
    const { probe, samples } = series;
    const last = samples.at(-1);
    const health = healthOf(series, assessment);
    if (health === 'unknown') return { host, health, checkedAt: last?.at };
    const inspection = last?.host && inspect(probe, last.host);
    const broken = inspection?.broken;
    const seen = { host, checkedAt: last?.at, inspection };
    if (!last?.fault) return { ...seen, health, problem: broken?.info ? broken : undefined };

    const failedAt = last.fault === 'broken-link' ? broken?.code : 'lookup';
    const finding = byId.get(explanationsOf(diagnosis).get(probe.id) ?? '');
    if (!finding) {
      const note = (excused.has(probe.id) && excuses.get(host.name)) || UNDECIDED;
      return { ...seen, health: 'suspect', failedAt, note };
    }
    const mute = muteOfFinding(finding);
    // A finding that many hosts share describes only one of them.
    const problem = broken?.code === finding.code ? broken : finding;
    return { ...seen, health: 'failing', failedAt, problem, note: mute && `Its finding is muted: ${mute.reason}` };
  };
}
