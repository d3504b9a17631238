// Routes staged addresses to loopback ports, as kube-proxy, the overlay and any firewall would together.
import { randomInt } from 'node:crypto';
import { createDialer, type Dialer, type Endpoint, type Protocol } from '../../agent/basics/dialer.ts';
import type { Conditions, Flow } from './conditions.ts';
import { type Gate, openGate } from './gate.ts';
import { AGENTS, AGGREGATOR, hostOf, NODES, PLACES, type Place, PORTS } from './layout.ts';
import { type Close, holdClosedPorts, LOOPBACK } from './loopback.ts';

export interface StagedNetwork {
  /** Its sockets dial from that place, and listen at it. */
  dialerAt(place: Place): Dialer;
  /** For a TCP server that opens its own socket. */
  attach(place: Place, port: number, loopbackPort: number): void;
  /** Applies new conditions to the open connections. */
  refresh(): void;
  close: Close;
}

/** Only reporting keeps connections open. A probe's is over in a moment, and is judged as it starts. */
const LASTING_FLOWS: Flow[] = AGENTS.flatMap((from): Flow[] => [
  { from, to: AGGREGATOR, port: PORTS.grpc, protocol: 'tcp' },
  ...NODES.map((node): Flow => ({ from, to: hostOf(node), port: PORTS.relay, protocol: 'tcp' })),
]);

const listenerKey = ({ to, port, protocol }: Omit<Flow, 'from'>): string => `${protocol} ${to.address}:${port}`;
const flowKey = (flow: Flow): string => `${flow.from.address} ${listenerKey(flow)}`;

export async function startNetwork(conditions: () => Conditions): Promise<StagedNetwork> {
  const closed = await holdClosedPorts();
  const listeners = new Map<string, number>();
  const portOf = (flow: Flow): number => listeners.get(listenerKey(flow)) ?? closed.ports[flow.protocol];

  const gates = new Map<string, Gate>();
  for (const flow of LASTING_FLOWS) {
    const isCut = (): boolean => conditions().drops(flow);
    gates.set(flowKey(flow), await openGate(() => portOf(flow), isCut));
  }

  function route(from: Place, { address, port }: Endpoint, protocol: Protocol): number | undefined {
    const { inventory, drops } = conditions();
    const backends = inventory.services.find(({ clusterIps }) => clusterIps.includes(address))?.endpoints;
    // kube-proxy rejects traffic to a Service with no backend.
    if (backends?.length === 0) return closed.ports[protocol];
    const chosen = backends
      ? backends[randomInt(backends.length)]?.address
      : address === LOOPBACK
        ? from.address
        : address;
    const to = PLACES.find((place) => place.address === chosen);
    const flow = to && { from, to, port, protocol };
    if (!flow || drops(flow)) return undefined;
    return gates.get(flowKey(flow))?.port ?? portOf(flow);
  }

  function attach(to: Place, port: number, loopbackPort: number, protocol: Protocol = 'tcp'): void {
    listeners.set(listenerKey({ to, port, protocol }), loopbackPort);
  }

  function dialerAt(place: Place): Dialer {
    const dialer = createDialer({
      remote(target, protocol) {
        const port = route(place, target, protocol);
        return port === undefined ? undefined : { address: LOOPBACK, port };
      },
      local: () => ({ address: LOOPBACK, port: 0 }),
      onListening: (asked, protocol, actual) => attach(place, asked.port, actual.port, protocol),
    });
    // A port that was given up may soon be another program's, so its route ends with it.
    const forget = (port: number, protocol: Protocol) => (): void =>
      void listeners.delete(listenerKey({ to: place, port, protocol }));
    return {
      ...dialer,
      listenUdp: async (local) => (await dialer.listenUdp(local)).once('close', forget(local.port, 'udp')),
      listenTcp: async (local) => (await dialer.listenTcp(local)).once('close', forget(local.port, 'tcp')),
    };
  }

  return {
    dialerAt,
    attach,
    refresh() {
      for (const gate of gates.values()) gate.refresh();
    },
    close() {
      for (const gate of gates.values()) gate.close();
      closed.close();
    },
  };
}
