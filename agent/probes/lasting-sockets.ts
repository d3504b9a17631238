// Connected UDP sockets that are kept, as a proxy or a metrics client keeps its own.
import type { Socket } from 'node:dgram';
import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type Dialer, type Endpoint, formatEndpoint } from '../basics/dialer.ts';
import { reasonOf } from './error-reason.ts';

/** The least recently used goes first. A plan uses three. */
const MAX_SOCKETS = 8;

export interface LastingSocket {
  socket: Socket;
  connected: boolean;
  hasWorked: boolean;
  discard(): void;
}

export interface LastingSockets {
  to(target: Endpoint, slot: number): LastingSocket;
  close(): void;
}

/**
 * Whether the socket itself has failed, and not its path. Cilium destroys a socket whose backend is gone, which gives
 * ECONNABORTED once and then EDESTADDRREQ for ever.
 */
export const isSpent = (reason: Reason): boolean => reason === Reason.CLOSED || reason === Reason.LOCAL_ERROR;

export function createLastingSockets(dialer: Dialer): LastingSockets {
  const kept = new Map<string, LastingSocket>();

  function open(key: string, target: Endpoint): LastingSocket {
    if (kept.size >= MAX_SOCKETS) kept.values().next().value?.discard();
    const lasting: LastingSocket = {
      socket: dialer.connectUdp(target),
      connected: false,
      hasWorked: false,
      discard() {
        if (kept.get(key) !== lasting) return;
        kept.delete(key);
        lasting.socket.close();
      },
    };
    // An error may come between two runs. One from ICMP leaves the socket fit for use.
    lasting.socket.on('error', (error) => isSpent(reasonOf(error)) && lasting.discard());
    lasting.socket.once('connect', () => {
      lasting.connected = true;
    });
    return lasting;
  }

  return {
    to(target, slot) {
      const key = `${formatEndpoint(target)} ${slot}`;
      const lasting = kept.get(key) ?? open(key, target);
      kept.delete(key);
      kept.set(key, lasting);
      return lasting;
    },
    close() {
      for (const lasting of kept.values()) lasting.discard();
    },
  };
}
