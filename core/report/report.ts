import { VERSION } from '../../proto/version.ts';
import { shownCommands } from '../basics/shell.ts';
import { plain } from '../basics/text.ts';
import { THIS_MACHINE } from '../cluster/origin.ts';
import type { NotChecked, Severity } from '../cluster/statement.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { OpenFinding } from '../findings/tracker.ts';
import { isLead, leadsOf } from '../history/leads.ts';
import type { Area } from '../kinds/kind.ts';
import type { Assessment } from '../loop/monitor.ts';
import { outOfTimeNote } from '../loop/out-of-time.ts';
import { asksAnything, type SweepRequest } from '../plan/focus.ts';
import { type NetworkProfile, profileOf } from '../topology/network.ts';
import { type Answer, type Status, verdictOf } from './answer.ts';
import { answersOf } from './asked.ts';
import { checkedLine } from './checked.ts';
import { type Coverage, coverageOf, notCheckedOf } from './coverage.ts';
import { MAX_LOAD_ROWS, type ReplicaLoad, replicaLoads } from './dns-load.ts';
import { doubtsOf } from './doubts.ts';
import type { Finding } from './finding.ts';
import { type Muted, muteOf } from './mutes.ts';

export type { Finding, Status };

export interface Report {
  generatedAt: string;
  version: string;
  source: 'continuous' | 'sweep';
  /** Of a sweep that was asked about something: the worst of its answers and the cluster's status. */
  verdict?: Status;
  asked?: Answer[];
  /** Of a sweep that was asked to be complete: whether it ran all that can be probed. */
  complete?: boolean;
  /** Of the cluster as a whole, whatever was asked. */
  status: Status;
  /** Of a healthy cluster: what that rests on, in one line. */
  checked?: string;
  /** Why the status is unknown. */
  doubts?: string[];
  agents: { expected: number; reporting: number };
  /** A report from an earlier release lacks it, and so does one that is about no cluster. */
  network?: NetworkProfile;
  findings: Finding[];
  /** The busiest first. An older aggregator gives none. */
  dnsReplicas?: ReplicaLoad[];
  notChecked: NotChecked[];
  coverage: Record<Area, Coverage>;
}

const SEVERITIES: readonly Severity[] = ['critical', 'warning', 'info'];
const MAX_EVIDENCE_LINES = 32;

const iso = (ms: number): string => new Date(ms).toISOString();
const plainAll = (texts: string[] = []): string[] => texts.map((text) => plain(text));

/** A finding that is reopened from a bundle has its leads already. */
function evidenceOf(finding: OpenFinding, { changes = [] }: Pick<Snapshot, 'changes'>): string[] {
  const leads = finding.evidence.some(isLead) ? [] : leadsOf(finding, changes);
  return [...finding.evidence.slice(0, MAX_EVIDENCE_LINES - leads.length), ...leads];
}

export function presentFinding(finding: OpenFinding, snapshot: Muted & Pick<Snapshot, 'changes'>): Finding {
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
    evidence: plainAll(evidenceOf(finding, snapshot)),
    fix: plain(finding.fix),
    commands: shownCommands(finding.commands),
    runbook: `docs/causes/${finding.code}.md`,
    since: iso(finding.since),
    confirmedAt: iso(finding.failedAt ?? finding.confirmedAt),
  };
}

function byUrgency(a: Finding, b: Finding): number {
  const rank = ({ severity, scope }: Finding): number => SEVERITIES.indexOf(severity) * 2 + +(scope === 'tenant');
  return rank(a) - rank(b) || a.id.localeCompare(b.id);
}

function statusOf(
  findings: Finding[],
  assessment: Assessment,
  coverage: Report['coverage'],
): Pick<Report, 'status' | 'doubts'> {
  if (findings.some(({ scope, severity }) => scope === 'cluster' && severity !== 'info')) return { status: 'degraded' };
  const doubts = doubtsOf(assessment, coverage);
  if (doubts.length === 0) return { status: 'healthy' };
  const unfinished = outOfTimeNote(assessment.diagnosis.notChecked);
  return { status: 'unknown', doubts: unfinished ? [plain(unfinished.reason), ...doubts] : doubts };
}

/** The part of a report that the metrics show. In a large cluster it takes a fraction of the time of the whole. */
export type Summary = Pick<Report, 'status' | 'doubts' | 'agents' | 'findings' | 'dnsReplicas' | 'coverage'>;

export function summarize(assessment: Assessment): Summary {
  const { snapshot, topology } = assessment;
  const findings = assessment.findings.map((finding) => presentFinding(finding, snapshot)).sort(byUrgency);
  const coverage = coverageOf(assessment);
  const agents = {
    expected: topology.members.size,
    reporting: [...topology.members.values()].filter((each) => each.reporting).length,
  };
  const dnsReplicas = replicaLoads(assessment).slice(0, MAX_LOAD_ROWS);
  return { ...statusOf(findings, assessment, coverage), agents, findings, dnsReplicas, coverage };
}

/** `request` is what the sweep was asked, if the assessment is a sweep's. */
export function buildReport(assessment: Assessment, request?: SweepRequest): Report {
  const { snapshot } = assessment;
  const { agents, findings, dnsReplicas, coverage, ...standing } = summarize(assessment);
  const asked = request && asksAnything(request) ? answersOf(assessment, request, findings) : undefined;
  return {
    generatedAt: iso(snapshot.now),
    version: VERSION,
    source: snapshot.sweep ? 'sweep' : 'continuous',
    ...(asked && { verdict: verdictOf({ ...standing, asked }), asked }),
    ...standing,
    ...(standing.status === 'healthy' && { checked: checkedLine(assessment) }),
    agents,
    network: snapshot.inventory.aggregatorNode === THIS_MACHINE.node ? undefined : profileOf(snapshot.inventory),
    findings,
    dnsReplicas,
    notChecked: notCheckedOf(assessment, coverage).map((each) => ({
      ...each,
      check: plain(each.check),
      reason: plain(each.reason),
    })),
    coverage,
  };
}
