import { command } from '../basics/shell.ts';
import { list } from '../basics/words.ts';
import { allHold, bad, good, read } from '../readings/index.ts';
import { type Cause, clusterNameOnSamePath, judgeNodes } from '../reasoning/index.ts';

export const udpFlowStale: Cause = {
  code: 'udp-flow-stale',
  after: ['dns-replica-down', 'service-proxy-broken', 'kubelet-dns-mismatch'],
  // After a rollout the proxy clears such flows itself, within seconds.
  holdRounds: 3,
  diagnose(scene) {
    const dead = read.unanswered(scene, 'long-lived');
    return judgeNodes(scene, {
      suspects: dead.filter(read.isRepeated),
      test(failure) {
        const fresh = read.control(scene, clusterNameOnSamePath(scene, failure.probe), failure);
        return { holds: allHold(bad(failure), good(fresh)), fresh };
      },
      claims: (nodes) => dead.filter(({ probe }) => nodes.has(probe.node)),
      tell({ where, failures, proofs }) {
        const addresses = failures.map(({ probe }) => probe.server.address);
        return {
          severity: 'warning',
          summary: `On ${where}, a long-lived UDP socket to ${list(addresses)} is dead while fresh ones work. Programs that keep their socket, such as proxies, cannot resolve.`,
          evidence: [
            `the socket that used to work: ${read.tally(failures)}`,
            `fresh sockets, same pods and address: ${read.tally(proofs.map(({ fresh }) => fresh))}`,
          ],
          fix: `The kernel still sends that flow to a backend that has gone. Run "${command`conntrack -D -p udp --orig-dst ${addresses[0]}`}" as root on ${where}. Then read kube-proxy's log for why it did not.`,
        };
      },
    });
  },
};
