// What the command knows of a run, and its aggregator does not.
import { count, list } from '../../core/basics/words.ts';
import { BEYOND_ONE_SWEEP } from '../../core/loop/out-of-time.ts';
import type { Finding, Report } from '../../core/report/report.ts';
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

/** With no agent outside the pool, a cut around it looks the same as a fault of whatever lies beyond. */
function withCaution(finding: Finding, { names, peers }: Choice): Finding {
  if (!names || peers.length > 0 || finding.scope !== 'cluster' || finding.severity === 'info') return finding;
  const outside = finding.nodes.filter((node) => !names.includes(node));
  if (outside.length === 0) return finding;
  return {
    ...finding,
    summary: `${finding.summary} No agent ran on ${list(outside)}, so the fault may instead be on the way there.`,
    fix: `Before you change anything, run the preflight again with --peers 2. If this finding stays: ${finding.fix}`,
  };
}

/** An installed whydns gives a late agent time. A preflight has no later, so it vouches for no node that it missed. */
export function completed(report: Report, choice: Choice, troubles: Trouble[]): Report {
  const { expected, reporting } = report.agents;
  // The offer of a complete sweep needs an installed whydns.
  const ownGaps = report.notChecked.filter(({ check }) => check !== BEYOND_ONE_SWEEP);
  const notChecked = [...ownGaps, ...selectionGaps(choice, report)];
  const findings = report.findings.map((finding) => withCaution(finding, choice));
  const doubts = [
    ...(reporting < expected ? [`Only ${reporting} of ${count(expected, 'agent')} reported.`] : []),
    ...troubleLines(troubles),
    ...(choice.unready.length > 0 ? [`Selected, but not Ready and so not tested: ${list(choice.unready)}.`] : []),
  ];
  if (report.status === 'degraded' || doubts.length === 0) return { ...report, findings, notChecked };
  return {
    ...report,
    notChecked,
    status: 'unknown',
    checked: undefined,
    doubts: [...(report.doubts ?? []), ...doubts],
  };
}
