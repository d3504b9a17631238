// The API server's proxy to a port of a pod agent.
import type { PodDialProbe } from '../../core/probes/probe.ts';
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
