import { dnsProbe } from '../kinds/index.ts';
import { isBad, read } from '../readings/index.ts';
import { type Cause, judgeNodes, losesAlone, lossLines } from '../reasoning/index.ts';
import { aaaaQuestion } from '../topology/questions.ts';

export const pairedQueryLoss: Cause = {
  code: 'paired-query-loss',
  after: ['service-proxy-broken', 'aaaa-mishandled'],
  holdRounds: 2,
  diagnose(scene) {
    const { question } = scene.topology.dns;
    if (!question) return [];
    const suspects = read.unanswered(scene, 'paired');
    const singles = question.type === 'A' ? [question, aaaaQuestion(question)] : [question];
    return judgeNodes(scene, {
      suspects,
      test: ({ probe }) =>
        losesAlone(
          scene,
          probe,
          singles.map((single) => dnsProbe(probe, probe.server, single)),
        ),
      claims: (nodes) => suspects.filter(({ probe }) => nodes.has(probe.node)),
      tell({ where, failures, proofs }) {
        const { howMany, own, controls } = lossLines(proofs);
        const inserts = failures.map(({ probe }) => read.conntrackInserts(scene, probe.node));
        return {
          severity: 'warning',
          summary: `On ${where}, ${howMany} lookups that send A and AAAA together lose a query, so they take 5 s under glibc and 2.5 s under musl.`,
          evidence: [
            `A and AAAA together from one socket: ${own}`,
            `one query a socket, same pods and address: ${controls}`,
            ...inserts.filter(isBad).map((each) => each.line()),
          ],
          fix: 'The two queries race for one conntrack entry. Run NodeLocal DNSCache or a newer kernel; meanwhile the option single-request-reopen in dnsConfig helps glibc.',
        };
      },
    });
  },
};
