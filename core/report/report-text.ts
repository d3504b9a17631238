import { plain } from '../basics/text.ts';
import { list } from '../basics/words.ts';
import { networkLine } from './network-line.ts';
import type { Finding, Report } from './report.ts';

export function findingLines(finding: Finding): string[] {
  const blamed = list([...finding.nodes, ...finding.names]);
  return [
    `${finding.severity.toUpperCase()} ${finding.code}${blamed ? `: ${blamed}` : ''} (since ${finding.since})`,
    `  ${finding.summary}`,
    ...(finding.muted
      ? [`  Muted${finding.muted.until ? ` until ${finding.muted.until}` : ''}: ${finding.muted.reason}`]
      : []),
    ...finding.evidence.map((line) => `  - ${line}`),
    `  Fix: ${finding.fix}`,
    ...(finding.commands?.length ? ['  Commands:', ...finding.commands.map((each) => `    ${each}`)] : []),
    `  Runbook: whydns runbook ${finding.code}`,
  ];
}

export function reportText(report: Report): string {
  const { generatedAt, status, checked, doubts = [], agents, findings, notChecked } = report;
  const lines = [
    `whydns report of ${generatedAt}: ${status}, ${agents.reporting} of ${agents.expected} agents reporting`,
    ...(checked ? [checked] : doubts),
    ...(report.network ? [networkLine(report.network)] : []),
    ...findings.flatMap((finding) => ['', ...findingLines(finding)]),
    ...(notChecked.length > 0 ? ['', 'Not checked:'] : []),
    ...notChecked.map(({ check, reason, nodes, names }) => {
      const which = plain(list([...nodes, ...names]));
      return `  - ${check}${which ? ` (${which})` : ''}: ${reason}`;
    }),
  ];
  return `${lines.join('\n')}\n`;
}
