import { command } from '../../core/basics/shell.ts';
import { plain } from '../../core/basics/text.ts';
import { count, duration, list } from '../../core/basics/words.ts';
import type { Blip, Change, Replayable } from '../../core/cluster/happenings.ts';
import { isLead } from '../../core/history/leads.ts';
import { type DatedFinding, eventsOf } from '../../core/report/timeline.ts';
import type { WholeHistory } from '../terminal/history-shape.ts';
import { hanging, type Paint, painter } from '../terminal/terminal.ts';

const INDENT = '  ';
const MAX_DIFF_LINES = 50;

const clock = (time: string | number): string => new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');

function findingLines(finding: DatedFinding, replayable: Replayable[], paint: Paint): string[] {
  const { id, severity, code, nodes, names, since, until, summary, evidence } = finding;
  const blamed = plain(list([...nodes, ...names]));
  const lasted = until ? `cleared after ${duration(Date.parse(until) - Date.parse(since))}` : 'still open';
  const place = replayable.filter((each) => each.id === id).findIndex((each) => each.since === since);
  const replay = command`whydns bundle --finding ${plain(place === 0 ? id : `${id}@${since}`)}`;
  const label = paint(severity.toUpperCase(), 'bold', severity === 'critical' ? 'red' : 'yellow');
  return [
    `${label} ${paint(plain(code) + (blamed && `: ${blamed}`), 'bold')} (${lasted})`,
    ...hanging(INDENT, summary),
    ...evidence.filter(isLead).flatMap((line) => hanging(`${INDENT}- `, line)),
    ...(place < 0 ? [] : [paint(`${INDENT}Replay: ${replay}`, 'dim')]),
  ];
}

function blipLines({ summary, nodes, paths, examples, cause }: Blip, paint: Paint): string[] {
  const details = [
    ...(cause ? [`Likely cause: ${cause.code}. ${cause.summary}`] : []),
    `Nodes: ${list(nodes)}`,
    `Failed: ${paths.map(({ check, failed, tried }) => `${check} ${failed} of ${tried}`).join(', ')}`,
    ...examples.slice(0, 1).map((example) => `Such as: ${example}`),
  ];
  return [`${paint('BLIP', 'bold', 'cyan')} ${plain(summary)}`, ...details.flatMap((line) => hanging(INDENT, line))];
}

function changeLines({ summary, diff, notBefore }: Change, paint: Paint): string[] {
  const diffLine = (line: string): string => {
    const text = `${INDENT}${/^ */.exec(line)?.[0]}${plain(line)}`;
    return paint(text, line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim');
  };
  return [
    `${paint('CHANGE', 'bold')} ${plain(summary)}`,
    ...(notBefore ? hanging(INDENT, `It was noticed then, and may be as old as ${clock(notBefore)}.`) : []),
    ...(diff?.split('\n', MAX_DIFF_LINES).map(diffLine) ?? []),
  ];
}

/** The newest comes last, next to the prompt. */
export function historyLines(history: WholeHistory, sinceMs?: number, paint: Paint = painter()): string[] {
  const { findings, blips, changes, replayable } = history;
  const counts = [count(findings.length, 'finding'), count(blips.length, 'blip'), count(changes.length, 'change')];
  const entries = eventsOf(history).flatMap((event) => {
    const [title, ...rest] =
      'finding' in event
        ? findingLines(event.finding, replayable, paint)
        : 'blip' in event
          ? blipLines(event.blip, paint)
          : changeLines(event.change, paint);
    return ['', `${clock(event.at)} ${title}`, ...rest];
  });
  return [`${list(counts)}${sinceMs ? ` since ${clock(sinceMs)}` : ''}.`, ...entries];
}
