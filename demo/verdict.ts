import { isDeepStrictEqual } from 'node:util';
import type { Finding, Report } from '../core/report/report.ts';

/** A finding by what it blames. A list that is left out must be empty. */
export type Expected = Pick<Finding, 'code' | 'severity'> & Partial<Pick<Finding, 'nodes' | 'names'>>;

export function aboveInfo({ findings }: Report): Finding[] {
  return findings.filter(({ severity }) => severity !== 'info');
}

/** One line a finding, in a fixed order, so that two lists can be compared and shown. */
export function verdictOf(findings: Expected[]): string[] {
  return findings
    .map(({ code, severity, nodes = [], names = [] }) => {
      return `${severity} ${code} nodes=[${nodes.toSorted()}] names=[${names.toSorted()}]`;
    })
    .sort();
}

export function findsExactly(report: Report, expected: Expected[]): boolean {
  return isDeepStrictEqual(verdictOf(aboveInfo(report)), verdictOf(expected));
}

/** A host's finding leaves the status healthy, so the status alone does not tell. */
export function isClean(report: Report): boolean {
  const { status, agents } = report;
  return status === 'healthy' && agents.reporting === agents.expected && aboveInfo(report).length === 0;
}
