import { distinct, least } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { echoProbe } from '../../kinds/echo.ts';
import type { EchoProbe } from '../../probes/probe.ts';
import { memberAt } from '../../topology/topology.ts';
import { type Cause, pending, present } from '../cause.ts';
import { describeNodes, hostProbes, peerKernel } from '../cut.ts';
import { anyWorks, type Check, type Failure, failuresOf, type View } from '../view.ts';
import { tally } from '../words.ts';

function otherTraffic(view: View, failure: Failure<EchoProbe>): Check {
  const { node, peer } = failure.probe;
  const pod = memberAt(view.topology, peer, 'pod')?.echo;
  const pods = view.check(pod && echoProbe({ node, network: 'pod' }, pod, 'udp'), failure);
  return pods === 'works' ? pods : anyWorks([pods, view.check(hostProbes(view, failure.probe).kubelet, failure)]);
}

/** Where the port itself takes a handshake, it is open and its agent has hung. */
function onlyPortFails(view: View, failure: Failure<EchoProbe>): Check {
  const kernel = peerKernel(view, failure);
  if (kernel === 'works') return 'fails';
  const other = otherTraffic(view, failure);
  return other === 'works' && kernel === 'unknown' ? 'unknown' : other;
}

export const hostPortClosed: Cause = {
  code: 'host-port-closed',
  holdRounds: 1,
  diagnose(view) {
    const checked = failuresOf(view, 'echo')
      .filter(({ probe }) => probe.network === 'host' && memberAt(view.topology, probe.peer, 'host')?.echo)
      .map((failure) => ({ failure, check: onlyPortFails(view, failure) }));
    const closed = checked
      .filter(({ failure, check }) => check === 'works' && failure.confirmed)
      .map(({ failure }) => failure);
    const undecided = checked.filter(({ check }) => check === 'unknown').map(({ failure }) => failure);
    if (closed.length === 0) return [pending(undecided)];

    const nodes = distinct(closed.map(({ probe }) => probe.peer)).sort();
    const ports = list(closed.map(({ probe }) => `${probe.transport.toUpperCase()} ${probe.port}`));
    return [
      pending(undecided),
      present(closed, {
        severity: 'info',
        nodes,
        summary: `The host agent's port does not answer on ${describeNodes(view, nodes)}. Workloads are not affected, but agents may be unable to report while the overlay is broken.`,
        evidence: [
          `host to host, ${ports}: ${tally(
            closed.map(({ series }) => series),
            least(closed.map(({ since }) => since)),
          )}`,
          "pod traffic or the kubelet's port is answered on the same paths",
        ],
        fix: "Allow the host agent's echo and relay ports between nodes, or leave them closed.",
      }),
    ];
  },
};
