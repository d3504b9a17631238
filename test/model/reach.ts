// One try of an address. The simulated cluster has no tenants' pods, so only its agents, replicas and kubelets listen.
import { familyOf } from '../../core/basics/names.ts';
import type { ReachProbe } from '../../core/probes/probe.ts';
import { PORTS } from './cluster.ts';
import type { Place } from './fault.ts';
import { type Network, roundTrip } from './network.ts';
import type { Result } from './result.ts';

const DNS_PORT = 53;

function listenerAt({ cluster }: Network, address: string): { place: Place; port: number } | undefined {
  const replica = [...cluster.replicas].find(({ addresses }) => addresses.includes(address));
  if (replica) return { place: { node: replica.node, network: 'pod', role: 'replica' }, port: DNS_PORT };
  const [host] = [...cluster.machines].find(([, machine]) => machine.address === address) ?? [];
  if (host) return { place: { node: host, network: 'host', role: 'kubelet' }, port: PORTS.kubelet };
  const agent = [...cluster.agents.values()].find(({ pod }) => pod.addresses.includes(address));
  return agent && { place: { node: agent.pod.node, network: 'pod', role: 'agent' }, port: PORTS.echo };
}

export function runReach(network: Network, from: Place, { address, port, transport }: ReachProbe): Result {
  const listener = listenerAt(network, address);
  if (!listener || !roundTrip(network, from, listener.place, transport, port, { family: familyOf(address) }))
    return { ending: 'timeout' };
  return { ending: port === listener.port ? 'answered' : 'refused' };
}
