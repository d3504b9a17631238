import type { Socket as UdpSocket } from 'node:dgram';
import type { Server } from 'node:net';
import type { Arrivals } from '../basics/arrivals.ts';
import { decodeEcho, ECHO_FRAMING, encodeEcho, noteSource } from '../basics/echo-format.ts';
import { readFrame } from '../basics/read-frame.ts';
import { accept, type Close, closeAfter } from './accept.ts';

/** For each listener. */
export interface EchoLimits {
  repliesPerSecond: number;
  maxConnections: number;
  connectionLifetimeMs: number;
}

/** An agent has a fixed, small number of peers, so these lie far above real use, sweeps included. */
const ECHO_LIMITS: EchoLimits = { repliesPerSecond: 2000, maxConnections: 256, connectionLifetimeMs: 5000 };

export interface Responder {
  identity?: string;
  arrivals?: Arrivals;
}

/** Answers only requests, at their own size, so that it can neither amplify nor be set against another server. */
function createResponder(
  repliesPerSecond: number,
  { identity, arrivals }: Responder,
): (request: Buffer, udpSource?: string) => Buffer | undefined {
  let allowance = repliesPerSecond;
  let updatedAtMs = performance.now();
  return (request, udpSource) => {
    const echo = decodeEcho(request);
    if (echo?.kind !== 'request') return undefined;
    const nowMs = performance.now();
    allowance = Math.min(repliesPerSecond, allowance + ((nowMs - updatedAtMs) / 1000) * repliesPerSecond);
    updatedAtMs = nowMs;
    if (allowance < 1) return undefined;
    allowance -= 1;
    if (echo.identity && udpSource) arrivals?.record(echo.identity, udpSource);
    const reply = encodeEcho({ ...echo, kind: 'reply', identity });
    if (echo.identity && udpSource) noteSource(reply, udpSource);
    return reply;
  };
}

export function serveUdpEcho(socket: UdpSocket, self: Responder, limits: EchoLimits = ECHO_LIMITS): Close {
  const respond = createResponder(limits.repliesPerSecond, self);
  // A reply that cannot be sent is for the asker to notice.
  socket.on('error', () => {});
  socket.on('message', (request, sender) => {
    // Sending to port 0 throws.
    const reply = sender.port === 0 ? undefined : respond(request, sender.address);
    if (reply) socket.send(reply, sender.port, sender.address);
  });
  return () => socket.close();
}

export function serveTcpEcho(server: Server, self: Responder, limits: EchoLimits = ECHO_LIMITS): Close {
  const respond = createResponder(limits.repliesPerSecond, self);
  return accept(server, {
    maxConnections: limits.maxConnections,
    onConnection(socket) {
      closeAfter(socket, limits.connectionLifetimeMs);
      readFrame(socket, ECHO_FRAMING, (request) => {
        const reply = respond(request);
        if (reply) socket.end(reply);
        else socket.destroy();
      });
    },
  });
}
