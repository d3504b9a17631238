// What else answers at the far end of a failing echo.
import { agentId, type Origin } from '../../cluster/origin.ts';
import { connectProbe, type EchoProbe, echoProbe, isNoReply, type Peer, type Probe } from '../../kinds/index.ts';
import { internalAddress, memberAt } from '../../topology/topology.ts';
import { control } from '../base/path.ts';
import { anyOf, isBad, isGood, isUnknown, type Reading, UNTESTABLE } from '../base/reading.ts';
import { type Failure, inFlightMs, LEDGER, peek, type Scene } from '../base/scene.ts';

/** Whether the agent that should have answered has reported since the echo began to fail. */
export function isPeerAlive(scene: Scene, { probe, since, fault }: Failure<EchoProbe>): boolean {
  const heardAt = memberAt(scene.topology, probe.peer, probe.network)?.state?.lastHeardAt ?? 0;
  return heardAt > since + (isNoReply(fault) ? inFlightMs(scene) : 0);
}

/** Does the kernel of a silent peer take a handshake? If it does, the path is open, and the agent has hung or crashed. */
export function peerKernel(scene: Scene, failure: Failure<EchoProbe>): Reading {
  const peer = memberAt(scene.topology, failure.probe.peer, failure.probe.network);
  if (!peer?.echo || (peer.reporting && isPeerAlive(scene, failure))) return UNTESTABLE;
  return control(scene, connectProbe(failure.probe, peer.echo, 'agent'), failure);
}

/** It goes over UDP, unless that is closed at either end and has never passed between the two. */
function smallEcho(scene: Scene, from: Origin, to: Peer): EchoProbe {
  const overUdp = echoProbe(from, to, 'udp');
  const { agents } = scene[LEDGER].closedUdp;
  const mayBeClosed = agents.size > 0 && (agents.has(agentId(from)) || agents.has(agentId(to)));
  return mayBeClosed && peek(scene, overUdp)?.lastOkAt === undefined ? echoProbe(from, to, 'tcp') : overUdp;
}

/** A small echo to the pod agent on a node. */
export function podEcho(scene: Scene, from: Origin, node: string | undefined): EchoProbe | undefined {
  const peer = memberAt(scene.topology, node, 'pod')?.echo;
  return peer && smallEcho(scene, from, peer);
}

/** The probes between the host networks of an echo's two nodes. */
export function hostProbes(scene: Scene, { node, peer }: EchoProbe): { echo?: EchoProbe; kubelet?: Probe } {
  const { topology } = scene;
  const [from, to] = memberAt(topology, node, 'host')?.reporting ? [node, peer] : [peer, node];
  const origin = { node: from, network: 'host' } as const;
  const echo = memberAt(topology, to, 'host')?.echo;
  const target = topology.nodes.get(to);
  const address = target && internalAddress(target);
  return {
    echo: echo && smallEcho(scene, origin, echo),
    kubelet: address
      ? connectProbe(origin, { node: to, network: 'host', address, port: target.kubeletPort }, 'kubelet')
      : undefined,
  };
}

/** Do the nodes themselves get through on any of these pairs? Our own port may be closed, so the kubelet's is tried too. */
export function hostPath(scene: Scene, pairs: Failure<EchoProbe>[]): Reading {
  const readings = pairs.map((failure) => {
    const probes = hostProbes(scene, failure.probe);
    const echo = control(scene, probes.echo, failure);
    if (isGood(echo)) return echo;
    const kubelet = control(scene, probes.kubelet, failure);
    return isBad(kubelet) && isUnknown(echo) ? echo : kubelet;
  });
  // After an episode, an agent that was cut off during it will never give its answer.
  return anyOf(scene[LEDGER].isPast && readings.some(isBad) ? readings.filter((each) => !isUnknown(each)) : readings);
}
