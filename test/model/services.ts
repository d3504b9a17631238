// Connections to the API's Service and to our own, and the health port of each node's Service proxy.
import type { ConnectProbe } from '../../core/probes/probe.ts';
import { PORTS } from './cluster.ts';
import { firstOf, type Place } from './fault.ts';
import { API_SERVER, type Network, roundTrip } from './network.ts';
import type { Result } from './result.ts';

const endedBy = (passes: boolean): Result => ({ ending: passes ? 'answered' : 'timeout' });

export function connectToService(network: Network, from: Place, { target, port }: ConnectProbe): Result {
  const isDirect = target === 'api' && port === PORTS.apiServer;
  if (!isDirect && firstOf(network.faults, (fault) => fault.lacksRules?.(from, target))) return endedBy(false);
  if (target === 'api') return endedBy(roundTrip(network, from, API_SERVER, 'tcp', PORTS.apiServer));
  return endedBy(roundTrip(network, from, { node: from.node, network: 'pod', role: 'agent' }, 'tcp', PORTS.echo));
}

export function askProxy({ faults }: Network, node: string): Result {
  const state = firstOf(faults, (fault) => fault.proxyHealth?.(node));
  if (state === 'absent') return { ending: 'refused' };
  if (state === 'dropped') return { ending: 'timeout' };
  if (state === 'hung') return { ending: 'timeout', more: { connected: true } };
  return { ending: 'answered', more: { httpStatus: state === 'unhealthy' ? 503 : 200 } };
}
