// The hop from a pod agent to the host agent that carries it. The aggregator gave the one the other's key, so TLS with
// that key proves both ends. Whoever else holds the relay's port learns no token and sends no plan.
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { connect, createServer, type Server, type TLSSocket } from 'node:tls';

/** It tells a hop from a connection to be relayed, whose first byte is that of a TLS handshake. */
export const HOP_PREFACE = 0;

// TLS 1.3 would fall back to certificates. An empty `ca` saves loading the public roots.
const KEY_ONLY = {
  ciphers: 'ECDHE-PSK-CHACHA20-POLY1305',
  maxVersion: 'TLSv1.2' as const,
  ca: [],
  ALPNProtocols: ['h2'],
};

export async function secureHop(socket: Socket, key: Uint8Array): Promise<TLSSocket> {
  await new Promise<void>((resolve, reject) => {
    // Until TLS takes the socket over, nothing else listens for its errors.
    socket.on('error', reject);
    socket.write(Uint8Array.of(HOP_PREFACE), (error) => (error ? reject(error) : resolve()));
  });
  const secured = connect({
    ...KEY_ONLY,
    socket,
    pskCallback: () => ({ identity: 'pod-agent', psk: Buffer.from(key) }),
    // There is no certificate to hold a name.
    checkServerIdentity: () => undefined,
  });
  await once(secured, 'secureConnect');
  return secured;
}

/** Give it each socket as a `connection` event, with the preface taken off. */
export function createHopServer(key: Uint8Array, handshakeTimeout: number): Server {
  return createServer({ ...KEY_ONLY, handshakeTimeout, pskCallback: () => Buffer.from(key) }).on(
    'tlsClientError',
    (_error, socket) => socket.destroy(),
  );
}
