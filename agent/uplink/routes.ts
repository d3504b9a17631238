import { isIP } from 'node:net';
import { type Directory, Route } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type Endpoint, formatEndpoint } from '../basics/dialer.ts';

/** A real list has one address of each family. */
const MAX_ADDRESSES_PER_ROUTE = 4;

export interface Candidate {
  route: Route;
  endpoint: Endpoint;
}

export function describeCandidate({ route, endpoint }: Candidate): string {
  return `${Route[route].toLowerCase().replace('_', '-')} ${formatEndpoint(endpoint)}`;
}

/** Whether this is the host agent on the aggregator's node. */
export function isFleetsRelay(
  { hostAddresses }: Directory,
  network: 'pod' | 'host',
  hostIps: readonly string[],
): boolean {
  return network === 'host' && hostAddresses.some((address) => hostIps.includes(address));
}

/** The ways to the aggregator, best first, each address once. */
export function listCandidates(directory: Directory, network: 'pod' | 'host', hostIps: readonly string[]): Candidate[] {
  const { grpcPort, relayPort, hostAddresses } = directory;
  const routes: [Route, readonly string[], number][] = [
    [Route.POD, directory.podAddresses, grpcPort],
    [Route.SERVICE, directory.serviceAddresses, grpcPort],
    [Route.AGGREGATOR_HOST, isFleetsRelay(directory, network, hostIps) ? [] : hostAddresses, relayPort],
    [Route.OWN_HOST, network === 'pod' ? hostIps : [], relayPort],
  ];
  const candidates = new Map<string, Candidate>();
  for (const [route, addresses, port] of routes) {
    if (port === 0) continue;
    for (const address of addresses.filter((text) => isIP(text)).slice(0, MAX_ADDRESSES_PER_ROUTE)) {
      const key = formatEndpoint({ address, port });
      if (!candidates.has(key)) candidates.set(key, { route, endpoint: { address, port } });
    }
  }
  return [...candidates.values()];
}
