// Reports as people and scripts read them. All text may come from a cluster or a file, so none is trusted.

import { Option } from 'commander';
import { command, shownCommands } from '../../core/basics/shell.ts';
import { plain, plainJson } from '../../core/basics/text.ts';
import { duration, list } from '../../core/basics/words.ts';
import { type Status, verdictOf } from '../../core/report/answer.ts';
import type { Finding, Report } from '../../core/report/report.ts';
import { dnsLoadLines } from './dns-load.ts';
import { EXIT, type ExitCode } from './exit.ts';
import { type Headed, headLines } from './headline.ts';
import { hanging, type Paint, painter, type Style } from './terminal.ts';

export interface OutputOptions {
  output: 'text' | 'json';
}

export type Printable = Headed & Pick<Report, 'dnsReplicas' | 'notChecked'>;

const COLOURS: Record<Finding['severity'], Style> = {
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

const CLOSING_COMMAND = /^(.*:) ((?:whydns|kubectl|cmctl) (?:(?!\. ).)*[^.])$/;

/** A command that ends the fix gets an unbroken line of its own, so that it runs as pasted. */
function fixLines(fix: string): string[] {
  const [, advice, closing] = CLOSING_COMMAND.exec(plain(fix, 2000)) ?? [];
  return advice ? [...hanging('  Fix: ', advice), `         ${closing}`] : hanging('  Fix: ', fix);
}

/** Never wrapped, so that each runs as pasted. One that ends the fix has its line already. */
function commandLines({ commands, fix }: Finding): string[] {
  const lines = shownCommands(commands).flatMap((each) => (fix.endsWith(`: ${each}`) ? [] : `    ${each}`));
  return lines.length > 0 ? ['  Commands:', ...lines] : [];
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
    ...fixLines(finding.fix).map((line) => paint(line, 'bold')),
    ...commandLines(finding),
    `  Runbook: ${command`whydns runbook ${code}`}`,
    ...hanging('  ', [namespace && `namespace ${namespace}`, when].filter(Boolean).join(', ')).map((line) =>
      paint(line, 'dim'),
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

/** Nearly every cluster has this finding and needs to do nothing about it. JSON and `explain` keep the detail. */
function briefLine({ code, severity }: Finding, paint: Paint): string[] | undefined {
  if (code !== 'ndots-overhead' || severity !== 'info') return undefined;
  const title = `${paint('INFO', 'bold', COLOURS.info)} ${paint(code, 'bold')}`;
  return [`${title}: outside lookups take extra queries; no action is needed.`];
}

/** What a command puts in place of the usual first lines. The verdict comes with them, so that the two agree. */
export interface Lead {
  verdict: Status;
  /** These are printed as they are. */
  lines: string[];
}

/** Gives the exit code that goes with what it printed. */
export function printReport(report: Printable, { output }: OutputOptions, lead?: Lead): ExitCode {
  const verdict = lead?.verdict ?? verdictOf(report);
  if (output === 'json') {
    printJson({ ...report, verdict });
    return EXIT[verdict];
  }
  const paint = painter();
  const bearing = new Set(report.asked?.flatMap(({ status, findings }) => (status === 'degraded' ? findings : [])));
  const findings = report.findings.toSorted((a, b) => +bearing.has(b.id) - +bearing.has(a.id));
  const lines = [
    ...(lead?.lines ?? headLines(report, paint)),
    ...findings.flatMap((it) => ['', ...(briefLine(it, paint) ?? findingLines(it, report.generatedAt, paint))]),
    ...dnsLoadLines(report.asked ? [] : report.dnsReplicas, paint),
    ...notCheckedLines(report.notChecked, paint),
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
  return EXIT[verdict];
}
