import { distinct } from '../../basics/collections.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { inspectProbe } from '../../kinds/inspect.ts';
import { aaaaQuestion } from '../../topology/questions.ts';
import { judgeNodes } from '../by-node.ts';
import type { Cause } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { compareLoss, describeLoss, howMany } from '../loss.ts';
import { unanswered, type View } from '../view.ts';

/** The kernel counts each packet that loses the race for a new entry. */
function failedInserts(view: View, node: string): string | undefined {
  view.look(inspectProbe({ node, network: 'host' }));
  const counts = (view.peek(inspectProbe({ node, network: 'host' }))?.samples ?? []).flatMap(
    ({ more }) => more?.inspection?.conntrack?.insertFailed ?? [],
  );
  const rise = (counts.at(-1) ?? 0) - (counts[0] ?? 0);
  return rise > 0 ? `conntrack's insert_failed rose by ${rise} on ${node}` : undefined;
}

export const pairedQueryLoss: Cause = {
  code: 'paired-query-loss',
  holdRounds: 2,
  diagnose(view) {
    const { question } = view.topology.dns;
    const suspects = unanswered(view, 'paired');
    if (!question) return [];
    const singles = question.type === 'A' ? [question, aaaaQuestion(question)] : [question];
    return judgeNodes({
      suspects,
      test: ({ probe }) =>
        compareLoss(
          view,
          probe,
          singles.map((single) => dnsProbe(probe, probe.server, single)),
        ),
      claims: (nodes) => suspects.filter(({ probe }) => nodes.has(probe.node)),
      statement(nodes, proofs) {
        const losses = proofs.map(({ subject }) => subject);
        return {
          severity: 'warning',
          summary: `On ${describeNodes(view, nodes)}, ${howMany(losses)} lookups that send A and AAAA together lose a query, so they take 5 s under glibc and 2.5 s under musl.`,
          evidence: distinct([
            `A and AAAA together from one socket: ${describeLoss(losses)}`,
            `one query a socket, same pods and address: ${describeLoss(proofs.map(({ controls }) => controls))}`,
            ...proofs.map(({ failure }) => failedInserts(view, failure.probe.node)),
          ]),
          fix: 'The two queries race for one conntrack entry. Run NodeLocal DNSCache or a newer kernel; meanwhile the option single-request-reopen in dnsConfig helps glibc.',
        };
      },
    });
  },
};
