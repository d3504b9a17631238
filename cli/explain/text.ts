import { distinct } from '../../core/basics/collections.ts';
import { plain } from '../../core/basics/text.ts';
import type { Explanation } from '../../core/explain/explanation.ts';
import { findingLines, notCheckedLines } from '../terminal/output.ts';
import { hanging, type Paint, type Style } from '../terminal/terminal.ts';
import { differenceOf, lookupLines, verdictOf } from './lookups.ts';
import type { CheckedExplanation } from './policy/check.ts';
import { DNS_BLOCKED_BY_POLICY } from './policy/finding.ts';
import { queryLines } from './queries.ts';

const COLOURS: Record<Explanation['status'], Style> = { healthy: 'green', degraded: 'red', unknown: 'yellow' };

function headlineOf({ name, lookups, findings, inside }: Explanation): string {
  const causes = distinct(findings.filter(({ severity }) => severity !== 'info').map(({ code }) => code));
  // The agent that measured is not subject to the pod's policies.
  const caveat =
    !inside?.measured && causes.includes(DNS_BLOCKED_BY_POLICY)
      ? "NetworkPolicy blocks this pod's DNS. Apart from that, "
      : '';
  return plain(`${caveat}${name} ${verdictOf(lookups)}.${causes.length > 0 ? ` See ${causes.join(', ')} below.` : ''}`);
}

/** `pod` is NAMESPACE/POD, where one was named. */
export function explanationText(explanation: CheckedExplanation, pod: string | undefined, paint: Paint): string {
  const { status, node, namespace, dnsPolicy, hostNetwork, resolvConf, lookups, findings, generatedAt } = explanation;
  const who = pod ? `the pod ${pod}` : `an ordinary pod in the namespace ${namespace}`;
  const source = explanation.inside?.measured
    ? 'The file was read and the replies were measured just now, inside the pod.'
    : "The replies were measured just now by whydns's agent on that node.";
  const notes = distinct([
    differenceOf(lookups),
    ...explanation.notes,
    lookups.some(({ queries }) => queries > 0)
      ? `${source} Each resolver's result and time are modelled from them.`
      : undefined,
  ]);
  const lines = [
    paint(headlineOf(explanation), 'bold', COLOURS[status]),
    '',
    ...hanging('', `For ${who} on ${node}, with dnsPolicy ${dnsPolicy}${hostNetwork ? ' and hostNetwork' : ''}:`),
    ...resolvConf.split('\n').flatMap((line) => (line ? hanging('  ', line) : [])),
    ...queryLines(explanation, paint),
    ...lookupLines(explanation, paint),
    ...(notes.length > 0 ? ['', ...notes.flatMap((note) => hanging('- ', note))] : []),
    ...findings.flatMap((finding) => ['', ...findingLines(finding, generatedAt, paint)]),
    ...notCheckedLines(explanation.notChecked ?? [], paint),
  ];
  return `${lines.join('\n')}\n`;
}
