import type { Server } from 'node:net';
import { readFrame } from '../basics/read-frame.ts';
import { accept, type Close, closeAfter } from './accept.ts';

/** Only the kubelet calls, once in a while. */
const MAX_CONNECTIONS = 32;
const CONNECTION_LIFETIME_MS = 5000;
/** Every HTTP request is longer than this. */
const REQUEST = Buffer.from('GET /readyz ');
const FRAMING = { headerBytes: REQUEST.length, frameBytes: () => REQUEST.length };

const response = (status: string, body: string): string =>
  `HTTP/1.1 ${status}\r\ncontent-type: text/plain\r\ncontent-length: ${body.length}\r\nconnection: close\r\n\r\n${body}`;
const FOUND = response('200 OK', 'ok\n');
const NOT_FOUND = response('404 Not Found', 'not found\n');

/**
 * Readiness does not depend on the aggregator, or an outage would hold up the agents' rollout. There are only two
 * answers, and Node's HTTP server would take a tenth of all the agent's CPU time to give them.
 */
export function serveHealth(server: Server): Close {
  return accept(server, {
    maxConnections: MAX_CONNECTIONS,
    onConnection(socket) {
      closeAfter(socket, CONNECTION_LIFETIME_MS);
      readFrame(socket, FRAMING, (start) => socket.end(start.equals(REQUEST) ? FOUND : NOT_FOUND));
    },
  });
}
