import { list } from '../../basics/words.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { isNoReply } from '../../probes/fault.ts';
import { judgeNodes, onceConfirmed } from '../by-node.ts';
import type { Cause } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { dnsFailures } from '../view.ts';
import { tally, tallyOf } from '../words.ts';

export const udpFlowStale: Cause = {
  code: 'udp-flow-stale',
  // After a rollout the proxy clears such flows itself, within seconds.
  holdRounds: 3,
  diagnose(view) {
    const { question } = view.topology.dns;
    const failures = dnsFailures(view, 'long-lived').filter(({ last }) => isNoReply(last.fault));
    if (!question) return [];
    return judgeNodes({
      suspects: failures.filter(({ series }) => series.failures > 1),
      test(failure) {
        const fresh = dnsProbe(failure.probe, failure.probe.server, question);
        return { fresh, check: onceConfirmed(failure, view.check(fresh, failure)) };
      },
      claims: (nodes) => failures.filter(({ probe }) => nodes.has(probe.node)),
      statement(nodes, proofs) {
        const address = list(proofs.map(({ fresh }) => fresh.server.address));
        return {
          severity: 'warning',
          summary: `On ${describeNodes(view, nodes)}, a long-lived UDP socket to ${address} is dead while fresh ones work. Programs that keep their socket, such as proxies, cannot resolve.`,
          evidence: [
            `the socket that used to work: ${tallyOf(proofs.map(({ failure }) => failure))}`,
            `fresh sockets, same pods and address: ${tally(
              proofs.map(({ fresh }) => view.peek(fresh)),
              proofs[0]?.failure.since ?? 0,
            )}`,
          ],
          fix: `The kernel still sends that flow to a backend that has gone. Run on ${describeNodes(view, nodes)}: conntrack -D -p udp --orig-dst ${proofs[0]?.fresh.server.address}. Then read kube-proxy's log for why it did not.`,
        };
      },
    });
  },
};
