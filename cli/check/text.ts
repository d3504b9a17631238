import { plain } from '../../core/basics/text.ts';
import { count, list } from '../../core/basics/words.ts';
import { hanging } from '../terminal/output.ts';
import type { Paint, Style } from '../terminal/terminal.ts';
import type { CheckReport, NameResult } from './results.ts';

const MARKS: Record<NameResult['status'], [string, Style]> = {
  healthy: ['ok  ', 'green'],
  failing: ['FAIL', 'red'],
  unknown: ['?   ', 'yellow'],
};

function nameLine({ name, status, addresses, foundAs, alias, code }: NameResult, paint: Paint): string {
  const way = [foundAs && `as ${foundAs}`, alias && `alias of ${alias}`].filter(Boolean).join(', ');
  const facts = [
    status === 'unknown' ? 'could not tell' : code,
    addresses.length > 0 && `resolves to ${list(addresses)}${way ? ` (${way})` : ''}`,
  ];
  return `  ${paint(...MARKS[status])} ${plain(`${name}: ${facts.filter(Boolean).join('; ')}`)}`;
}

/** What goes above the findings. */
export function summaryOf({ status, nameserver, names, remarks }: CheckReport, paint: Paint): string {
  const healthy = names.filter((each) => each.status === 'healthy').length;
  const headline = `${healthy} of ${count(names.length, 'name')} healthy; DNS through ${nameserver} is ${status === 'unknown' ? 'in doubt' : status}`;
  // Failing names go last, where a long list leaves them on the screen.
  const sorted = names.toSorted((a, b) => +(a.status !== 'healthy') - +(b.status !== 'healthy'));
  return [
    paint(plain(headline), 'bold'),
    ...sorted.map((each) => nameLine(each, paint)),
    ...(remarks.length > 0 ? ['', ...remarks.flatMap((remark) => hanging('Note: ', remark))] : []),
  ].join('\n');
}
