import { VERSION } from '../../proto/version.ts';
import type { Family } from '../basics/names.ts';
import { plain } from '../basics/text.ts';
import type { ObjectRef } from '../cluster/host-info.ts';
import { THIS_MACHINE } from '../cluster/origin.ts';
import type { NotChecked, Severity } from '../cluster/statement.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { OpenFinding } from '../findings/tracker.ts';
import type { Area } from '../kinds/kind.ts';
import type { Assessment } from '../loop/monitor.ts';
import { isStandalone } from '../topology/standalone.ts';
import { type Coverage, coverageOf, notCheckedOf } from './coverage.ts';
import { muteOf } from './mutes.ts';

export interface Finding {
  id: string;
  code: string;
  severity: Severity;
  /** A muted finding counts as info. This holds the severity that it would have. */
  muted?: { reason: string; until?: string; severity: Severity };
  scope: 'cluster' | 'tenant';
  namespace?: string;
  /** The Kubernetes objects involved, for a host. */
  objects?: ObjectRef[];
  /** In a dual-stack cluster, the address families in which the fault was found. */
  families?: Family[];
  nodes: string[];
  names: string[];
  summary: string;
  evidence: string[];
  fix: string;
  runbook: string;
  since: string;
  /** When it was last seen. A finding stays open until fresh success clears it. */
  confirmedAt: string;
}

export type Status = 'healthy' | 'degraded' | 'unknown';

export interface Report {
  generatedAt: string;
  version: string;
  source: 'continuous' | 'sweep';
  status: Status;
  agents: { expected: number; reporting: number };
  findings: Finding[];
  notChecked: NotChecked[];
  coverage: Record<Area, Coverage>;
}

const SEVERITIES: readonly Severity[] = ['critical', 'warning', 'info'];
const MAX_EVIDENCE_LINES = 32;

const iso = (ms: number): string => new Date(ms).toISOString();
const plainAll = (texts: string[] = []): string[] => texts.map((text) => plain(text));

export function presentFinding(finding: OpenFinding, snapshot: Snapshot): Finding {
  const mute = muteOf(finding, snapshot);
  return {
    id: plain(finding.id),
    code: finding.code,
    severity: mute ? 'info' : finding.severity,
    muted: mute && {
      reason: plain(mute.reason),
      until: mute.until ? iso(mute.until) : undefined,
      severity: finding.severity,
    },
    scope: finding.tenant ? 'tenant' : 'cluster',
    namespace: finding.tenant?.namespace,
    objects: finding.tenant?.objects,
    families: finding.families,
    nodes: plainAll(finding.nodes?.filter((node) => node !== THIS_MACHINE.node)),
    names: plainAll(finding.names),
    summary: plain(finding.summary),
    evidence: plainAll(finding.evidence.slice(0, MAX_EVIDENCE_LINES)),
    fix: plain(finding.fix),
    runbook: `docs/causes/${finding.code}.md`,
    since: iso(finding.since),
    confirmedAt: iso(finding.confirmedAt),
  };
}

function byUrgency(a: Finding, b: Finding): number {
  const rank = ({ severity, scope }: Finding): number => SEVERITIES.indexOf(severity) * 2 + +(scope === 'tenant');
  return rank(a) - rank(b) || a.id.localeCompare(b.id);
}

function statusOf(
  findings: Finding[],
  { undecided, topology, snapshot }: Assessment,
  coverage: Report['coverage'],
): Status {
  if (findings.some(({ scope, severity }) => scope === 'cluster' && severity !== 'info')) return 'degraded';
  const { paths } = coverage;
  const dns = isStandalone(topology) ? coverage.outside : coverage.clusterDns;
  const mostlySeen = dns.checked * 2 > dns.planned && paths.checked * 2 >= paths.planned;
  return mostlySeen && !undecided && !snapshot.inventory.incomplete ? 'healthy' : 'unknown';
}

export function buildReport(assessment: Assessment): Report {
  const { snapshot, topology } = assessment;
  const findings = assessment.findings.map((finding) => presentFinding(finding, snapshot)).sort(byUrgency);
  const coverage = coverageOf(assessment);
  const agents = {
    expected: topology.members.size,
    reporting: [...topology.members.values()].filter((each) => each.reporting).length,
  };
  const status = statusOf(findings, assessment, coverage);
  return {
    generatedAt: iso(snapshot.now),
    version: VERSION,
    source: snapshot.sweep ? 'sweep' : 'continuous',
    status: status === 'healthy' && agents.reporting * 2 <= agents.expected ? 'unknown' : status,
    agents,
    findings,
    notChecked: notCheckedOf(assessment, coverage).map((each) => ({
      ...each,
      check: plain(each.check),
      reason: plain(each.reason),
    })),
    coverage,
  };
}
