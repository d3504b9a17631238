import type { Server, Socket } from 'node:net';

export type Close = () => void;

export interface AcceptOptions {
  maxConnections: number;
  onConnection(socket: Socket): void;
  onFull?(): void;
}

/** Serves a bounded number of connections. Closing ends those that are open too. */
export function accept(server: Server, { maxConnections, onConnection, onFull }: AcceptOptions): Close {
  const open = new Set<Socket>();
  server.maxConnections = maxConnections;
  server.on('drop', () => onFull?.());
  // A failed accept, as when out of descriptors, leaves the server listening.
  server.on('error', () => onFull?.());
  server.on('connection', (socket) => {
    open.add(socket);
    socket.on('close', () => open.delete(socket));
    socket.on('error', () => socket.destroy());
    onConnection(socket);
  });
  return () => {
    server.close();
    for (const socket of open) socket.destroy();
  };
}

/** For a short exchange. Unlike an idle timeout, a trickle of bytes cannot extend it. */
export function closeAfter(socket: Socket, lifetimeMs: number): void {
  const timer = setTimeout(() => socket.destroy(), lifetimeMs);
  socket.on('close', () => clearTimeout(timer));
}
