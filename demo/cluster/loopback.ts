import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import type { Protocol } from '../../agent/basics/dialer.ts';

/** The only loopback address that macOS has. */
export const LOOPBACK = '127.0.0.1';

export type Close = () => void;

export async function listenOnLoopback(): Promise<{ server: Server; port: number }> {
  const server = createServer({ noDelay: true });
  await once(server.listen(0, LOOPBACK), 'listening');
  return { server, port: (server.address() as AddressInfo).port };
}

/** Closing ends the open connections too, or they would keep the process alive. */
export function serve(server: Server, onConnection: (socket: Socket) => void = () => {}): Close {
  const open = new Set<Socket>();
  server.on('connection', (socket) => {
    open.add(socket);
    socket.on('close', () => open.delete(socket));
    // Probes hang up abruptly.
    socket.on('error', () => socket.destroy());
    onConnection(socket);
  });
  return () => {
    server.close();
    for (const socket of open) socket.destroy();
  };
}

/** Ports that refuse every caller. They are held, since another program could take one that is merely free. */
export async function holdClosedPorts(): Promise<{ ports: Record<Protocol, number>; close: Close }> {
  // A connected socket takes nothing from a third party, and the kernel refuses on its behalf.
  const udp = createSocket('udp4');
  await once(udp.bind(0, LOOPBACK), 'listening');
  udp.connect(udp.address().port, LOOPBACK);
  await once(udp, 'connect');

  const { server, port } = await listenOnLoopback();
  const closeServer = serve(server);
  const tcp = connect({ host: LOOPBACK, port, localAddress: LOOPBACK });
  await once(tcp, 'connect');
  return {
    ports: { udp: udp.address().port, tcp: (tcp.address() as AddressInfo).port },
    close() {
      udp.close();
      tcp.destroy();
      closeServer();
    },
  };
}
