// The lines above the findings: first the verdict, then the answers, then what the verdict rests on.

import { groupBy } from '../../core/basics/collections.ts';
import { plain } from '../../core/basics/text.ts';
import { count, list } from '../../core/basics/words.ts';
import { type Answer, askedHeadline, resolvedLine, type Status, verdictOf } from '../../core/report/answer.ts';
import { networkLine } from '../../core/report/network-line.ts';
import type { Report } from '../../core/report/report.ts';
import { hanging, type Paint, type Style } from './terminal.ts';

export type Headed = Pick<
  Report,
  'generatedAt' | 'status' | 'agents' | 'findings' | 'asked' | 'checked' | 'doubts' | 'network'
>;

const MAX_ANSWER_LINES = 20;
const WORST_FIRST: readonly Status[] = ['degraded', 'unknown', 'healthy'];

export const MARKS: Record<Status, [mark: string, colour: Style]> = {
  healthy: ['ok  ', 'green'],
  degraded: ['FAIL', 'red'],
  unknown: ['?   ', 'yellow'],
};

/** Answers that say the same share a line, so that 500 names do not push the findings off the screen. */
export function answerLines(asked: Answer[], paint: Paint): string[] {
  const sorted = asked.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  const groups = [...groupBy(sorted, ({ kind, status, summary }) => `${kind} ${status} ${summary}`).values()];
  const lines = groups.slice(0, MAX_ANSWER_LINES).flatMap((group) => {
    const answer = group[0] as Answer;
    const { kind, status, advice } = answer;
    const summary = [answer.summary, group.length === 1 && resolvedLine(answer)].filter(Boolean).join(' ');
    const label = group.length > 1 ? `each of the ${kind}s ` : kind === 'name' ? '' : `${kind} `;
    const indent = ' '.repeat(7);
    const [first = '', ...rest] = hanging(indent, `${label}${list(group.map(({ name }) => name))}: ${summary}`);
    return [`  ${paint(...MARKS[status])} ${first.trimStart()}`, ...rest, ...(advice ? hanging(indent, advice) : [])];
  });
  const more = groups.slice(MAX_ANSWER_LINES).flat().length;
  return more > 0 ? [...lines, `  For the other ${count(more, 'answer')}, use --output json.`] : lines;
}

function factsOf({ agents, findings, generatedAt }: Headed): string {
  const serious = findings.filter(({ severity }) => severity !== 'info');
  const tenants = serious.filter(({ scope }) => scope === 'tenant').length;
  const facts = [
    serious.length > tenants && count(serious.length - tenants, 'cluster finding'),
    tenants > 0 && count(tenants, 'tenant finding'),
    `${agents.reporting} of ${agents.expected} agents reporting`,
    `at ${generatedAt.replace(/\.\d+Z$/, 'Z')}`,
  ];
  return plain(facts.filter(Boolean).join(', '));
}

export function headLines(report: Headed, paint: Paint): string[] {
  const { status, asked = [], checked, doubts = [] } = report;
  const verdict = verdictOf(report);
  // Someone who skims must not meet "Cluster healthy" beside an exit code that says otherwise.
  const cluster =
    status === 'healthy' && verdict !== 'healthy'
      ? 'No cluster-wide fault found'
      : paint(`Cluster ${plain(status)}`, 'bold', MARKS[status][1]);
  const answers =
    asked.length > 0
      ? [paint(plain(askedHeadline(status, asked)), 'bold', MARKS[verdict][1]), ...answerLines(asked, paint), '']
      : [];
  const basis = [
    ...(checked ? [checked] : []),
    ...doubts,
    ...(report.network ? [networkLine(report.network)] : []),
  ].flatMap((line) => hanging('', line));
  return [...answers, `${cluster}: ${factsOf(report)}`, ...basis];
}
