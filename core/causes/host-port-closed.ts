import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { EchoProbe } from '../kinds/index.ts';
import type { Failure, Holds, Scene } from '../readings/index.ts';
import { allHold, anyOf, bad, good, isGood, notGood, pending, present, read } from '../readings/index.ts';
import { type Cause, describeNodes } from '../reasoning/index.ts';
import { memberAt } from '../topology/topology.ts';

function onlyPortFails(scene: Scene, failure: Failure<EchoProbe>): Holds {
  const { probe } = failure;
  // Where the port itself takes a handshake, it is open and its agent has hung.
  const kernel = read.peerKernel(scene, failure);
  if (isGood(kernel)) return 'no';
  const pods = read.control(scene, read.podEcho(scene, { node: probe.node, network: 'pod' }, probe.peer), failure);
  const kubelet = isGood(pods) ? [] : [read.control(scene, read.hostProbes(scene, probe).kubelet, failure)];
  return allHold(bad(failure), notGood(kernel), good(anyOf([pods, ...kubelet])));
}

export const hostPortClosed: Cause = {
  code: 'host-port-closed',
  after: ['node-path-blocked', 'probe-blocked'],
  diagnose(scene) {
    const tested = read
      .failuresOf(scene, 'echo')
      .filter(({ probe }) => probe.network === 'host' && memberAt(scene.topology, probe.peer, 'host')?.echo)
      .map((failure) => ({ failure, holds: onlyPortFails(scene, failure) }));
    const closed = tested.flatMap(({ failure, holds }) => (holds === 'yes' ? failure : []));
    const waiting = pending(tested.flatMap(({ failure, holds }) => (holds === 'maybe' ? failure : [])));
    if (closed.length === 0) return waiting;

    const nodes = distinct(closed.map(({ probe }) => probe.peer)).sort();
    const ports = list(closed.map(({ probe }) => `${probe.transport.toUpperCase()} ${probe.port}`));
    const found = present(closed, {
      severity: 'info',
      nodes,
      summary: `The host agent's port does not answer on ${describeNodes(scene, nodes)}. Workloads are not affected, but agents may be unable to report while the overlay is broken.`,
      evidence: [
        `host to host, ${ports}: ${read.tally(closed)}`,
        "pod traffic or the kubelet's port is answered on the same paths",
      ],
      fix: "Allow the host agent's echo and relay ports between nodes, or leave them closed.",
    });
    return [...waiting, ...found];
  },
};
