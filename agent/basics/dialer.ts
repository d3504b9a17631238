import dgram from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';

/** An IP literal and a port. The agent never dials a name. */
export interface Endpoint {
  address: string;
  port: number;
}

export type Protocol = 'udp' | 'tcp';

/** To listen on every address, of both families where IPv6 exists. */
export const ANY_ADDRESS = '::';

/** The source of all of an agent's sockets. */
export interface Dialer {
  /** A fresh socket that emits `connect` or `error`, or neither. Being connected, it hears only the target. */
  connectUdp(target: Endpoint): dgram.Socket;
  /** A fresh socket that hears anyone, and where to send to reach the target. Undefined is a black hole. */
  openUdp(target: Endpoint): { socket: dgram.Socket; to: Endpoint | undefined };
  /** A fresh socket that emits `connect` or `error`, or neither. */
  connectTcp(target: Endpoint): net.Socket;
  listenUdp(local: Endpoint): Promise<dgram.Socket>;
  listenTcp(local: Endpoint): Promise<net.Server>;
  /** grpc-js opens its own socket, so it is only told where. Undefined where nothing would ever answer. */
  grpcEndpoint(target: Endpoint): Endpoint | undefined;
}

/** Places the addresses that an agent believes in somewhere else, such as on loopback. */
export interface AddressMap {
  /** Where a new socket really goes; undefined is a black hole. Open connections are not asked about again. */
  remote(target: Endpoint, protocol: Protocol): Endpoint | undefined;
  /** Where a listener really binds. Port 0 takes a free port, which `onListening` then tells. */
  local(asked: Endpoint, protocol: Protocol): Endpoint;
  onListening?(asked: Endpoint, protocol: Protocol, actual: Endpoint): void;
}

/**
 * A whole cluster may turn to one relay within seconds. Behind a longer queue, a relay that is short of CPU would
 * serve only callers that have already given up.
 */
const ACCEPT_BACKLOG = 256;

const UNMAPPED: AddressMap = { remote: (target) => target, local: (asked) => asked };

export function formatEndpoint({ address, port }: Endpoint): string {
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}

function udpSocket(address: string): dgram.Socket {
  const family = address.includes(':') ? 6 : 4;
  return dgram.createSocket({
    type: `udp${family}`,
    // Addresses are literals, and this keeps the system's resolver out of reach whatever is passed.
    lookup: (literal, _options, done) => process.nextTick(done, null, literal, family),
  });
}

async function bindUdp({ address, port }: Endpoint): Promise<dgram.Socket> {
  const socket = udpSocket(address);
  try {
    await once(socket.bind(port, address), 'listening');
    return socket;
  } catch (error) {
    socket.close();
    throw error;
  }
}

async function bindTcp({ address, port }: Endpoint): Promise<net.Server> {
  const server = net.createServer({ noDelay: true });
  await once(server.listen(port, address, ACCEPT_BACKLOG), 'listening');
  return server;
}

/** Real sockets: on the real network, or wherever the map puts them. */
export function createDialer(map: AddressMap = UNMAPPED): Dialer {
  async function listen<Listener extends dgram.Socket | net.Server>(
    asked: Endpoint,
    protocol: Protocol,
    bind: (local: Endpoint) => Promise<Listener>,
  ): Promise<Listener> {
    const local = map.local(asked, protocol);
    const listener = await bind(local).catch((error: NodeJS.ErrnoException) => {
      const lacksIpv6 = error.code === 'EAFNOSUPPORT' || error.code === 'EADDRNOTAVAIL';
      if (local.address === ANY_ADDRESS && lacksIpv6) return bind({ address: '0.0.0.0', port: local.port });
      throw error;
    });
    const { address, port } = listener.address() as net.AddressInfo;
    map.onListening?.(asked, protocol, { address, port });
    return listener;
  }

  return {
    connectUdp(target) {
      const real = map.remote(target, 'udp');
      const socket = udpSocket((real ?? target).address);
      if (real) socket.connect(real.port, real.address);
      return socket;
    },
    openUdp(target) {
      const to = map.remote(target, 'udp');
      return { socket: udpSocket((to ?? target).address), to };
    },
    connectTcp(target) {
      const real = map.remote(target, 'tcp');
      return real ? net.connect({ host: real.address, port: real.port, noDelay: true }) : new net.Socket();
    },
    listenUdp: (local) => listen(local, 'udp', bindUdp),
    listenTcp: (local) => listen(local, 'tcp', bindTcp),
    grpcEndpoint: (target) => map.remote(target, 'tcp'),
  };
}
