import { isDeepStrictEqual } from 'node:util';
import type { Finding, Report } from '../aggregator/outputs/report.ts';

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

export function isClean({ status, agents }: Report): boolean {
  return status === 'healthy' && agents.reporting === agents.expected;
}
