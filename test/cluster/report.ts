import type { Expectation, Family, Severity } from './scenario.ts';

// The published shape, declared apart from the product's own types so that a change to it fails here.
export interface Finding {
  code: string;
  severity: Severity;
  scope: 'cluster' | 'tenant';
  nodes: string[];
  names: string[];
  families?: Family[];
  namespace?: string;
  objects?: { kind: string; name: string }[];
  fix?: string;
  commands?: string[];
}

export interface Report {
  status: 'healthy' | 'degraded' | 'unknown';
  agents: { expected: number; reporting: number };
  findings: Finding[];
  notChecked: { check: string; reason: string; nodes: string[] }[];
  /** Only in a sweep that was asked for it. */
  evidence?: unknown;
}

const within = (actual: string[], allowed?: string[]) => !allowed || actual.every((item) => allowed.includes(item));
const same = (actual: string[], wanted?: string[]) => !wanted || (within(actual, wanted) && within(wanted, actual));

export const isAboveInfo = (item: { severity?: Severity }) => item.severity !== 'info';

function meets(finding: Finding, expectation: Expectation): boolean {
  return (
    finding.code === expectation.code &&
    (expectation.severity ? finding.severity === expectation.severity : isAboveInfo(finding)) &&
    (!expectation.scope || finding.scope === expectation.scope) &&
    same(finding.nodes, expectation.nodes) &&
    same(finding.names, expectation.names) &&
    same(finding.families ?? [], expectation.families)
  );
}

/** While it opens or clears, a finding may cover only a part of the fault. It may never blame anything else. */
function isPartOf(finding: Finding, expectation: Expectation): boolean {
  return (
    finding.code === expectation.code &&
    isAboveInfo(expectation) &&
    within(finding.nodes, expectation.nodes) &&
    within(finding.names, expectation.names) &&
    within(finding.families ?? [], expectation.families)
  );
}

export function forbiddenFindings(report: Report, expect: Expectation[]): Finding[] {
  return report.findings.filter((found) => isAboveInfo(found) && !expect.some((wanted) => isPartOf(found, wanted)));
}

export function describe({ code, severity, nodes = [], names = [], families = [] }: Expectation): string {
  const details = [...nodes, ...names, ...families, ...(severity === 'info' ? ['info'] : [])];
  return details.length > 0 ? `${code}(${details.join(' ')})` : code;
}

/** How a report differs from exactly the expected findings, and from so many reporting agents. Empty if it does not. */
export function differences(report: Report, expect: Expectation[], agents?: number): string[] {
  const matched = expect.map((wanted) => report.findings.find((found) => meets(found, wanted)));
  const missing = expect.filter((_, index) => !matched[index]);
  const extra = report.findings.filter((found) => isAboveInfo(found) && !matched.includes(found));
  const problems = [
    ...missing.map((wanted) => `no ${wanted.severity ?? 'warning or critical'} ${describe(wanted)}`),
    ...extra.map((found) => `unexpected ${found.severity} ${describe(found)}`),
  ];

  const degraded = report.findings.some((found) => isAboveInfo(found) && found.scope === 'cluster');
  if (report.status !== (degraded ? 'degraded' : 'healthy')) problems.push(`status is ${report.status}`);

  const { expected, reporting } = report.agents;
  if (agents !== undefined && (expected !== agents || reporting !== agents)) {
    problems.push(`${reporting} of ${expected} agents report, not ${agents} of ${agents}`);
  }
  return problems;
}

/** The findings that bear on a scenario: those above info, and those with a code that it expects. */
export function relevantFindings(report: Report, expect: Expectation[]): Finding[] {
  return report.findings.filter((found) => isAboveInfo(found) || expect.some(({ code }) => code === found.code));
}
