// A report as JUnit XML, for the test page of a CI system.
import { plain } from '../../core/basics/text.ts';
import { list } from '../../core/basics/words.ts';
import type { Finding, Report } from '../../core/report/report.ts';
import { findingLines } from '../../core/report/report-text.ts';

const MAX_LINE = 2000;
/** XML 1.0 cannot hold these even as references. */
const NOT_XML = /[^\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

interface Case {
  name: string;
  /** Left out, it passed. */
  outcome?: 'failure' | 'error' | 'skipped';
  message: string;
  lines?: string[];
}

const xml = (text: string): string =>
  plain(text, MAX_LINE)
    .replace(NOT_XML, '\ufffd')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function caseXml({ name, outcome, message, lines = [message] }: Case): string {
  const text = lines.map(xml).join('\n');
  const body = outcome
    ? `<${outcome} message="${xml(message)}">${text}</${outcome}>`
    : `<system-out>${text}</system-out>`;
  return `    <testcase classname="whydns.preflight" name="${xml(name)}">${body}</testcase>`;
}

function suiteXml(cases: Case[]): string {
  const total = (outcome: Case['outcome']): number => cases.filter((each) => each.outcome === outcome).length;
  const counts = `tests="${cases.length}" failures="${total('failure')}" errors="${total('error')}" skipped="${total('skipped')}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites>',
    `  <testsuite name="whydns preflight" ${counts}>`,
    ...cases.map(caseXml),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

const about = (what: string, { nodes, names }: Pick<Finding, 'nodes' | 'names'>): string =>
  [what, list([...nodes, ...names])].filter(Boolean).join(': ');

/** Only what makes the exit code 1 is a failure. A tenant's fault does not, and has not passed either. */
function findingCase(finding: Finding): Case {
  const outcome = finding.severity === 'info' ? undefined : finding.scope === 'cluster' ? 'failure' : 'skipped';
  return { name: about(finding.code, finding), outcome, message: finding.summary, lines: findingLines(finding) };
}

export function reportXml({ status, checked, doubts = [], findings, notChecked }: Report): string {
  const outcome = ({ healthy: undefined, degraded: 'failure', unknown: 'error' } as const)[status];
  return suiteXml([
    { name: 'cluster', outcome, message: [`Cluster ${status}.`, checked ?? [], doubts].flat().join(' ') },
    ...findings.map(findingCase),
    ...notChecked.map((gap): Case => ({ name: about(gap.check, gap), outcome: 'skipped', message: gap.reason })),
  ]);
}

export function errorXml(lines: string[]): string {
  return suiteXml([{ name: 'cluster', outcome: 'error', message: lines[0] ?? '', lines }]);
}
