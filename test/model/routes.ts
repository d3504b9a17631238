// The ways from an agent to the aggregator. The Service address shares the fate of the pod's own.
import type { UplinkRoute } from '../../core/cluster/agent-state.ts';
import { agentId, type Origin } from '../../core/cluster/origin.ts';
import { MTU, PORTS } from './cluster.ts';
import type { Place } from './fault.ts';
import { type Network, roundTrip } from './network.ts';

export function routeWorks(network: Network, { node, network: own }: Origin, route: UplinkRoute): boolean {
  const { aggregatorNode, agents } = network.cluster;
  const from: Place = { node, network: own, role: 'agent' };
  if (route === 'pod') {
    return roundTrip(network, from, { node: aggregatorNode, network: 'pod', role: 'aggregator' }, 'tcp', PORTS.grpc, {
      bytes: MTU,
    });
  }
  const relay: Place = { node: route === 'own-host' ? node : aggregatorNode, network: 'host', role: 'agent' };
  return (
    agentId(relay) !== agentId(from) &&
    agents.get(agentId(relay))?.process === 'running' &&
    roundTrip(network, from, relay, 'tcp', PORTS.relay) &&
    bestRoute(network, relay) !== undefined
  );
}

export function bestRoute(network: Network, agent: Origin): UplinkRoute | undefined {
  return (['pod', 'aggregator-host', 'own-host'] as const).find((route) => routeWorks(network, agent, route));
}
