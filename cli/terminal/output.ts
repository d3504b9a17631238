// Reports as people and scripts read them. All text may come from a cluster or a file, so none is trusted.
import { Option } from 'commander';
import { plain, plainJson } from '../../core/basics/text.ts';
import { count, duration, list } from '../../core/basics/words.ts';
import type { Finding, Report } from '../../core/report/report.ts';
import { type Paint, painter, type Style, widthOf, wrap } from './terminal.ts';

export interface OutputOptions {
  output: 'text' | 'json';
}

export type Printable = Pick<Report, 'generatedAt' | 'status' | 'agents' | 'findings' | 'notChecked'>;

const COLOURS: Record<Report['status'] | Finding['severity'], Style> = {
  healthy: 'green',
  degraded: 'red',
  unknown: 'yellow',
  critical: 'red',
  warning: 'yellow',
  info: 'cyan',
};

export function outputOption(): Option {
  return new Option('-o, --output <format>', 'how to print the result').choices(['text', 'json']).default('text');
}

/** For an option that may be given more than once. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function printJson(value: unknown): void {
  process.stdout.write(`${plainJson(JSON.stringify(value, null, 2))}\n`);
}

/** `text` after `lead`, with further lines indented to match. */
export function hanging(lead: string, text: string, width = widthOf()): string[] {
  return wrap(plain(text, 2000), width - lead.length).map((line, at) => (at ? ' '.repeat(lead.length) : lead) + line);
}

export function findingLines(finding: Finding, generatedAt: string, paint: Paint = painter()): string[] {
  const { severity, code, nodes, names, namespace, since, muted } = finding;
  const blamed = plain(list([...nodes, ...names]));
  const ageMs = Date.parse(generatedAt) - Date.parse(since);
  const when = `since ${since.replace(/\.\d+Z$/, 'Z')}${ageMs >= 1000 ? ` (${duration(ageMs)})` : ''}`;
  const title = paint(plain(code) + (blamed ? `: ${blamed}` : ''), 'bold');
  return [
    `${paint(plain(severity).toUpperCase(), 'bold', COLOURS[severity])} ${title}`,
    ...hanging('  ', finding.summary),
    ...(muted ? hanging('  ', `Muted${muted.until ? ` until ${muted.until}` : ''}: ${muted.reason}`) : []),
    ...finding.evidence.flatMap((line) => hanging('  - ', line)),
    ...hanging('  Fix: ', finding.fix).map((line) => paint(line, 'bold')),
    ...hanging('  ', [namespace && `namespace ${namespace}`, when, finding.runbook].filter(Boolean).join(', ')).map(
      (line) => paint(line, 'dim'),
    ),
  ];
}

export function notCheckedLines(notChecked: Report['notChecked'], paint: Paint = painter()): string[] {
  const lines = notChecked.flatMap(({ check, reason, nodes, names }) => {
    const which = list([...nodes, ...names]);
    return hanging('  - ', `${check}${which ? ` (${which})` : ''}: ${reason}`);
  });
  return lines.length > 0 ? ['', paint('Not checked:', 'bold'), ...lines] : [];
}

function headlineOf({ status, agents, findings, generatedAt }: Printable, paint: Paint): string {
  const serious = findings.filter(({ severity }) => severity !== 'info');
  const tenants = serious.filter(({ scope }) => scope === 'tenant').length;
  const facts = [
    serious.length > tenants && count(serious.length - tenants, 'cluster finding'),
    tenants > 0 && count(tenants, 'tenant finding'),
    `${agents.reporting} of ${agents.expected} agents reporting`,
    `at ${generatedAt.replace(/\.\d+Z$/, 'Z')}`,
  ];
  const verdict = paint(`Cluster ${plain(status)}`, 'bold', COLOURS[status]);
  return `${verdict}: ${plain(facts.filter(Boolean).join(', '))}`;
}

/** `headline` replaces the first line of the text, and is printed as it is. */
export function printReport(report: Printable, { output }: OutputOptions, headline?: string): void {
  if (output === 'json') {
    printJson(report);
    return;
  }
  const paint = painter();
  const lines = [
    headline ?? headlineOf(report, paint),
    ...report.findings.flatMap((finding) => ['', ...findingLines(finding, report.generatedAt, paint)]),
    ...notCheckedLines(report.notChecked, paint),
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
}
