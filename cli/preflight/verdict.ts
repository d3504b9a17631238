// What the command knows of a run, and its aggregator does not.
import { count, list } from '../../core/basics/words.ts';
import type { Report } from '../../core/report/report.ts';
import type { Choice } from './nodes.ts';
import { type Trouble, troubleLines } from './troubles.ts';

function selectionGaps({ names, peers }: Choice, { status }: Report): Report['notChecked'] {
  if (!names || peers.length > 0) return [];
  const reason = [
    names.length === 1
      ? 'Only one node is selected, so no path between two agents was tested.'
      : 'Paths from the selected nodes to any others were not tested.',
    ...(status === 'healthy'
      ? []
      : ['A fault on the way to the other nodes can look like a fault of what runs there.']),
    'To test those paths, add --peers 2.',
  ].join(' ');
  return [{ check: 'paths to other nodes', reason, nodes: names, names: [] }];
}

/** An installed whydns gives a late agent time. A preflight has no later, so it vouches for no node that it missed. */
export function completed(report: Report, choice: Choice, troubles: Trouble[]): Report {
  const { expected, reporting } = report.agents;
  const notChecked = [...report.notChecked, ...selectionGaps(choice, report)];
  const doubts = [
    ...(reporting < expected ? [`Only ${reporting} of ${count(expected, 'agent')} reported.`] : []),
    ...troubleLines(troubles),
    ...(choice.unready.length > 0 ? [`Selected, but not Ready and so not tested: ${list(choice.unready)}.`] : []),
  ];
  if (report.status === 'degraded' || doubts.length === 0) return { ...report, notChecked };
  return {
    ...report,
    notChecked,
    status: 'unknown',
    checked: undefined,
    doubts: [...(report.doubts ?? []), ...doubts],
  };
}
