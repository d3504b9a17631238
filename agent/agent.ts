import type { Server } from 'node:net';
import { ANY_ADDRESS, type Endpoint, formatEndpoint } from './basics/dialer.ts';
import { DEFAULT_TIMINGS } from './basics/timings.ts';
import { descriptorLimit } from './kernel/descriptors.ts';
import type { Close } from './listeners/accept.ts';
import { serveTcpEcho, serveUdpEcho } from './listeners/echo-server.ts';
import { serveHealth } from './listeners/health.ts';
import { keepListening, type Listener } from './listeners/keep-listening.ts';
import { createRelay, relayCapacity } from './listeners/relay.ts';
import { createSurroundings } from './probes/surroundings.ts';
import { createFactsReader } from './setup/facts.ts';
import type { AgentOptions } from './setup/options.ts';
import { createCarrier } from './uplink/carrier.ts';
import { startUplink } from './uplink/uplink.ts';

export interface Agent {
  /** Says goodbye, waits a bounded time for that to arrive, and closes every socket. */
  stop(): Promise<void>;
}

/** Resolves once every listener has tried its port, whether or not an aggregator can be reached. */
export async function startAgent(options: AgentOptions): Promise<Agent> {
  const { network, dialer, echoPort, healthPort, log } = options;
  const timings = { ...DEFAULT_TIMINGS, ...options.timings };
  const self = createSurroundings(options);

  function listenTcp(purpose: string, local: Endpoint, serve: (server: Server) => Close): Promise<Listener> {
    const listen = async (): Promise<Close> => serve(await dialer.listenTcp(local));
    return keepListening(`${purpose} on TCP port ${local.port}`, listen, timings.listenRetryMs, log);
  }

  function listenUdpEcho(address: string): Promise<Listener> {
    const local = { address, port: echoPort };
    const listen = async (): Promise<Close> => serveUdpEcho(await dialer.listenUdp(local), self);
    return keepListening(`echo on UDP ${formatEndpoint(local)}`, listen, timings.listenRetryMs, log);
  }

  // A wildcard socket replies from whichever address the route prefers, and the asker would discard that.
  const udpAddresses = network === 'host' ? options.hostIps : [ANY_ADDRESS];
  const echoes = await Promise.all([
    ...udpAddresses.map(listenUdpEcho),
    listenTcp('echo', { address: ANY_ADDRESS, port: echoPort }, (server) => serveTcpEcho(server, self)),
  ]);
  const listeners = [...echoes];
  const maxConnections = options.maxRelayConnections ?? relayCapacity(descriptorLimit(self.readKernelFile));
  const carrier = network === 'host' ? createCarrier(timings) : undefined;
  const relay = carrier && createRelay({ dialer, timings, maxConnections, onHop: carrier.serve });
  if (relay) listeners.push(await listenTcp('relay', { address: ANY_ADDRESS, port: options.relayPort }, relay.serve));
  if (healthPort !== undefined) {
    const address = network === 'host' ? '127.0.0.1' : ANY_ADDRESS;
    listeners.push(await listenTcp('health', { address, port: healthPort }, serveHealth));
  }

  const uplink = startUplink({
    ...options,
    timings,
    self,
    carrier,
    readFacts: createFactsReader(options, () => ({
      // Half an echo server would look like a fault of the network to its peers.
      echoPort: echoes.some((listener) => listener.error()) ? 0 : echoPort,
      listenErrors: listeners.flatMap((listener) => listener.error() ?? []),
      relayFull: relay?.wasFull() ?? false,
      identity: self.identity,
      // A host's routing table may be long, and nothing sizes packets by its MTU.
      mtu: network === 'pod' ? self.routeMtus.usual() : 0,
    })),
    onRouteUp: (endpoint) => relay?.routeUp(endpoint),
    onRouteDown: (endpoint) => relay?.routeDown(endpoint),
  });

  async function stop(): Promise<void> {
    // Peers get their echoes until the aggregator knows that this agent is leaving.
    await uplink.stop();
    for (const listener of listeners) listener.close();
    self.lastingSockets.close();
  }

  let stopped: Promise<void> | undefined;
  return { stop: () => (stopped ??= stop()) };
}
