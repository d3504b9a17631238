import { HOP_TITLES } from '../../core/reach/model/hop-titles.ts';
import type { Hop, Reach } from '../../core/reach/model/result.ts';
import { findingLines, notCheckedLines } from '../terminal/output.ts';
import { hanging, type Paint, type Style } from '../terminal/terminal.ts';

const COLOURS: Record<Reach['status'], Style> = { healthy: 'green', degraded: 'red', unknown: 'yellow' };
const STATES: Record<Hop['state'], [mark: string, style: Style]> = {
  ok: ['ok', 'green'],
  broken: ['BROKEN', 'red'],
  unknown: ['unsure', 'yellow'],
  'not-checked': ['-', 'dim'],
};
const MARK_WIDTH = 8;
const TITLE_WIDTH = 16;

function hopLines(
  { name, state, summary, basis, from, details = [] }: Hop,
  isFirstBroken: boolean,
  paint: Paint,
): string[] {
  const [mark, style] = STATES[state];
  const lead = `${isFirstBroken ? '>' : ' '} ${mark.padEnd(MARK_WIDTH)}${HOP_TITLES[name].padEnd(TITLE_WIDTH)}`;
  const indent = ' '.repeat(lead.length);
  return [
    ...hanging(lead, summary).map((line) =>
      state === 'ok' ? line.replace(mark, paint(mark, style)) : paint(line, style),
    ),
    ...details.flatMap((line) => hanging(`${indent}- `, line)),
    ...(basis ? hanging(indent, `${basis}${from ? ` from ${from}` : ''}`).map((line) => paint(line, 'dim')) : []),
  ];
}

export function reachText(
  { status, summary, hops, notes, findings, notChecked, generatedAt }: Reach,
  paint: Paint,
): string {
  const firstBroken = hops.find(({ state }) => state === 'broken');
  const lines = [
    ...hanging('', summary).map((line) => paint(line, 'bold', COLOURS[status])),
    '',
    ...hops.flatMap((hop) => hopLines(hop, hop === firstBroken, paint)),
    ...findings.flatMap((finding) => ['', ...findingLines(finding, generatedAt, paint)]),
    ...(notes.length > 0 ? ['', ...notes.flatMap((note) => hanging('- ', note))] : []),
    ...notCheckedLines(notChecked, paint),
  ];
  return `${lines.join('\n')}\n`;
}
