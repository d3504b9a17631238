import { createServer } from 'node:http';
import type { Server } from 'node:net';
import { accept, type Close, closeAfter } from './accept.ts';

/** Only the kubelet calls, once in a while. */
const MAX_CONNECTIONS = 32;
const CONNECTION_LIFETIME_MS = 5000;

/** Readiness does not depend on the aggregator, or an outage would hold up the agents' rollout. */
export function serveHealth(server: Server): Close {
  const http = createServer((request, response) => {
    const found = request.method === 'GET' && request.url === '/readyz';
    response.writeHead(found ? 200 : 404, { 'content-type': 'text/plain', connection: 'close' });
    response.end(found ? 'ok\n' : 'not found\n');
  });
  return accept(server, {
    maxConnections: MAX_CONNECTIONS,
    onConnection(socket) {
      closeAfter(socket, CONNECTION_LIFETIME_MS);
      http.emit('connection', socket);
    },
  });
}
