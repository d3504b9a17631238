import { isIP } from 'node:net';
import { checkServerIdentity, connect, type TLSSocket } from 'node:tls';
import type { ApiAddress } from './in-cluster.ts';

/** An address's head start on the next. A handshake with a healthy API server takes far less. */
const STAGGER_MS = 300;
/** Short, so that an API server that was dropping packets is found again soon after its return. */
const CONNECT_TIMEOUT_MS = 3000;
/** The kernel then probes ten times, a second apart, so a vanished peer is noticed in 15 s. */
const KEEPALIVE_IDLE_MS = 5000;

/** Races the addresses in order. Whichever answers must prove to be `certifiedHost`. */
export function connectToAny(
  addresses: ApiAddress[],
  trust: { certifiedHost: string; ca: Buffer },
  signal: AbortSignal,
): Promise<{ socket: TLSSocket; address: ApiAddress }> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const waiting = [...addresses];
    const pending = new Set<TLSSocket>();
    const failures: string[] = [];
    let stagger: NodeJS.Timeout | undefined;

    function finish(): void {
      clearTimeout(stagger);
      signal.removeEventListener('abort', abort);
      for (const socket of pending) socket.destroy();
      pending.clear();
    }

    function abort(): void {
      finish();
      reject(new Error('no connection to the API server in time'));
    }

    function tryNext(): void {
      clearTimeout(stagger);
      const address = waiting.shift();
      if (!address) {
        if (pending.size > 0) return;
        finish();
        reject(new Error(`cannot reach the API server: ${failures.join('; ')}`));
        return;
      }
      const socket = connect({
        ...address,
        ca: trust.ca,
        servername: isIP(trust.certifiedHost) ? undefined : trust.certifiedHost,
        checkServerIdentity: (_, certificate) => checkServerIdentity(trust.certifiedHost, certificate),
      });
      pending.add(socket);
      socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy(new Error('timed out')));
      socket.on('error', (error: NodeJS.ErrnoException) => {
        if (!pending.delete(socket)) return;
        failures.push(`${address.host} port ${address.port}: ${error.code ?? error.message}`);
        tryNext();
      });
      socket.once('secureConnect', () => {
        pending.delete(socket);
        finish();
        socket.setTimeout(0).setKeepAlive(true, KEEPALIVE_IDLE_MS);
        resolve({ socket, address });
      });
      stagger = setTimeout(tryNext, STAGGER_MS);
    }

    signal.addEventListener('abort', abort);
    tryNext();
  });
}
