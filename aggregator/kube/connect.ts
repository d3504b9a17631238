import { isIP } from 'node:net';
import { connect, type TLSSocket } from 'node:tls';
import { type Failure, race } from '../../runtime/race.ts';
import { checkIdentity } from '../../runtime/server-identity.ts';
import type { ApiAddress } from './in-cluster.ts';

/** An address's head start on the next. A handshake with a healthy API server takes far less. */
const STAGGER_MS = 300;
/** Short, so that an API server that was dropping packets is found again soon after its return. */
const CONNECT_TIMEOUT_MS = 3000;
/** The kernel then probes ten times, a second apart, so a vanished peer is noticed in 15 s. */
const KEEPALIVE_IDLE_MS = 5000;

interface Trust {
  certifiedHost: string;
  ca: Buffer;
}

interface Connected {
  socket: TLSSocket;
  address: ApiAddress;
}

function connectTo(address: ApiAddress, trust: Trust, signal: AbortSignal): Promise<Connected> {
  return new Promise((resolve, reject) => {
    const socket = connect({
      ...address,
      ca: trust.ca,
      servername: isIP(trust.certifiedHost) ? undefined : trust.certifiedHost,
      checkServerIdentity: (_, certificate) => checkIdentity(trust.certifiedHost, certificate),
    });
    const abandon = (): void => void socket.destroy(new Error('abandoned'));
    signal.addEventListener('abort', abandon);
    socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy(new Error('timed out')));
    socket.on('error', reject);
    socket.once('secureConnect', () => {
      signal.removeEventListener('abort', abandon);
      socket.setTimeout(0).setKeepAlive(true, KEEPALIVE_IDLE_MS);
      resolve({ socket, address });
    });
  });
}

function describe({ entrant: { host, port }, error }: Failure<ApiAddress>): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return `${host} port ${port}: ${code ?? message}`;
}

/** Races the addresses in order. Whichever answers must prove to be `certifiedHost`. */
export async function connectToAny(addresses: ApiAddress[], trust: Trust, signal: AbortSignal): Promise<Connected> {
  signal.throwIfAborted();
  const result = await race(addresses, {
    attempt: (address, over) => connectTo(address, trust, over),
    staggerMs: STAGGER_MS,
    discard: ({ socket }) => socket.destroy(),
    signal,
  });
  if ('winner' in result) return result.winner;
  if (signal.aborted) throw new Error('no connection to the API server in time');
  throw new Error(`cannot reach the API server: ${result.failures.map(describe).join('; ')}`);
}
