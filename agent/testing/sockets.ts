import type { RemoteInfo, Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { createDialer, type Endpoint } from '../basics/dialer.ts';
import { accept } from '../listeners/accept.ts';

export const dialer = createDialer();
export const FREE_PORT: Endpoint = { address: '127.0.0.1', port: 0 };

export function endpointOf(listener: Server | UdpSocket): Endpoint {
  const { address, port } = listener.address() as AddressInfo;
  return { address, port };
}

export function eventually<Value>(check: () => Value): Promise<Value> {
  return vi.waitFor(check, { timeout: 15_000, interval: 10 });
}

/** Like the rest here, it is closed when the test ends. */
export async function udpServer(
  respond: (request: Buffer, sender: RemoteInfo) => Buffer[],
  local: Endpoint = FREE_PORT,
): Promise<Endpoint> {
  const socket = await dialer.listenUdp(local);
  onTestFinished(() => void socket.close());
  socket.on('message', (request, sender) => {
    for (const reply of respond(request, sender)) socket.send(reply, sender.port, sender.address);
  });
  return endpointOf(socket);
}

export async function tcpServer(
  onConnection: (socket: Socket) => void,
  local: Endpoint = FREE_PORT,
): Promise<Endpoint> {
  const server = await dialer.listenTcp(local);
  onTestFinished(accept(server, { maxConnections: 1000, onConnection }));
  return endpointOf(server);
}

export async function closedPort(): Promise<Endpoint> {
  const server = await dialer.listenTcp(FREE_PORT);
  const endpoint = endpointOf(server);
  await once(server.close(), 'close');
  return endpoint;
}

export interface Caller {
  socket: Socket;
  received(): string;
  closed: Promise<void>;
}

export async function call(target: Endpoint): Promise<Caller> {
  const socket = dialer.connectTcp(target);
  onTestFinished(() => void socket.destroy());
  let received = '';
  socket.on('data', (chunk) => {
    received += chunk;
  });
  socket.on('error', () => {});
  const closed = new Promise<void>((resolve) => socket.on('close', () => resolve()));
  await once(socket, 'connect');
  return { socket, received: () => received, closed };
}

export interface Link {
  endpoint: Endpoint;
  /** While true, bytes vanish both ways and nothing is closed. */
  cut: boolean;
  /** Bytes of each connection that get through towards the target. */
  limitBytes: number;
  accepted: number;
  open: number;
}

/** A TCP path to the target that can go silent. */
export async function link(target: Endpoint): Promise<Link> {
  const state: Link = { endpoint: FREE_PORT, cut: false, limitBytes: Number.POSITIVE_INFINITY, accepted: 0, open: 0 };
  state.endpoint = await tcpServer((near) => {
    state.accepted++;
    state.open++;
    const far = dialer.connectTcp(target);
    near.on('data', (chunk) => state.cut || near.bytesRead > state.limitBytes || far.write(chunk));
    far.on('data', (chunk) => state.cut || near.write(chunk));
    far.on('error', () => {});
    far.on('close', () => state.cut || near.end());
    near.on('close', () => {
      state.open--;
      far.destroy();
    });
  });
  return state;
}
