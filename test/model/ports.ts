// Handshakes on the ports of Services and webhooks, which go to pods where nothing listens on them.
import type { ConnectProbe, PodDialProbe } from '../../core/probes/probe.ts';
import type { Place } from './fault.ts';
import { API_SERVER, type Network, roundTrip } from './network.ts';
import type { Result } from './result.ts';

export function dialPod(network: Network, { node, port }: PodDialProbe): Result {
  if (network.cluster.layout.deniesProxy) return { ending: 'dial-error', detail: 'pods "agent" is forbidden' };
  const pod: Place = { node, network: 'pod', role: 'agent' };
  // A managed control plane has routes to the pods, and does not use their overlay.
  const faults = new Set([...network.faults].map((fault) => ({ ...fault, overlay: undefined })));
  return { ending: roundTrip({ ...network, faults }, API_SERVER, pod, 'tcp', port) ? 'answered' : 'timeout' };
}

/** Undefined unless the address is a replica's. */
export function connectToReplica(network: Network, from: Place, { address, port }: ConnectProbe): Result | undefined {
  const replica = [...network.cluster.replicas].find(({ addresses }) => addresses.includes(address));
  if (!replica) return undefined;
  const to: Place = { node: replica.node, network: 'pod', role: 'replica' };
  return { ending: roundTrip(network, from, to, 'tcp', port) ? 'refused' : 'timeout' };
}
