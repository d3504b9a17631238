import type { Transport } from '../../core/probes/probe.ts';
import type { Cluster } from './cluster.ts';
import { type Fault, firstOf, type Packet, type Place } from './fault.ts';
import type { Random } from './random.ts';

export interface Network {
  cluster: Cluster;
  faults: Set<Fault>;
  random: Random;
  /** The share of UDP packets that are lost anywhere. TCP sends them again in time. */
  loss: number;
  /** What the packets of the probe under way have been held up by. */
  delayMs: number;
}

/** Outside the nodes, as a managed control plane is. */
export const API_SERVER: Place = { node: 'control-plane', network: 'host', role: 'api-server' };

function arrives(network: Network, packet: Packet, encapsulated: boolean): boolean {
  const { cluster, faults, random, loss } = network;
  const { from, to, transport } = packet;
  if (cluster.machines.get(to.node)?.downSince !== undefined) return false;
  if (transport === 'udp' && random() < loss) return false;
  for (const fault of faults) network.delayMs += fault.delay?.(packet) ?? 0;
  const remote = from.node !== to.node;
  return !firstOf(
    faults,
    (fault) =>
      fault.filter?.(packet) || (remote && (fault.underlay?.(packet) || (encapsulated && fault.overlay?.(packet)))),
  );
}

/** Whether a request gets there and a reply gets back. */
export function roundTrip(
  network: Network,
  from: Place,
  to: Place,
  transport: Transport,
  port: number,
  shape?: Pick<Packet, 'bytes' | 'family'>,
): boolean {
  const encapsulated = to.network === 'pod';
  return (
    arrives(network, { from, to, transport, port, ...shape }, encapsulated) &&
    arrives(network, { from: to, to: from, transport, port, ...shape }, encapsulated)
  );
}
