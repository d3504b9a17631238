// Both ends of the streams through a relay. A relay reads nothing, so these send bytes of the real sizes in the real
// rhythm, without TLS. That lets one process make a rush of thousands.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Endpoint } from '../../../agent/basics/dialer.ts';
import { DEFAULT_TIMINGS, slowedDown } from '../../../agent/basics/timings.ts';
import { createGaps } from '../../../agent/schedule/beat.ts';
import { DEFAULT_SETTINGS } from '../../../core/cluster/settings.ts';
import { ROUTE_CHECK_BYTES } from '../../../proto/binding.ts';
import { LOOPBACK, type Rig } from './rig.ts';

/** As in a large cluster. */
const TIMINGS = slowedDown(DEFAULT_TIMINGS, 2);
/** The bytes up and down of the TLS handshake, the route check, and the Hello with its plan. */
const OPENING = [1600, 2000, ROUTE_CHECK_BYTES + 1400, ROUTE_CHECK_BYTES + 200, 1500, 3000];
const REPORT_AND_PING = Buffer.alloc(150);
export const PING = Buffer.alloc(39);
/** The aggregator's own ping and its answer make one more exchange in this many rounds. */
const ROUNDS_PER_PING_BACK = 4;
/** A TLS handshake record of a version that does not exist. */
export const FILL = Buffer.of(0x16, 0xff);

/** Writes its turns of the opening, and calls back when the other end has written its last. */
export function open(socket: Socket, isCaller: boolean, onOpen: () => void): void {
  let turn = isCaller ? 1 : 0;
  let missing = OPENING[turn] ?? 0;
  if (isCaller) socket.write(Buffer.alloc(OPENING[0] ?? 0, FILL));
  socket.on('data', function onData(bytes: Buffer) {
    missing -= bytes.length;
    if (missing > 0) return;
    const reply = OPENING[turn + 1];
    if (reply) socket.write(Buffer.alloc(reply, FILL));
    turn += 2;
    missing = OPENING[turn] ?? 0;
    if (missing > 0) return;
    socket.off('data', onData);
    onOpen();
  });
}

/** In a process of its own, since Node accepts only one connection in each turn of its loop. Returns its port. */
export async function startFarEnd(rig: Rig, real: Endpoint): Promise<number> {
  const child = fork(new URL('far-end.ts', import.meta.url), [String(real.port)]);
  rig.defer(() => child.kill('SIGKILL'));
  const [port] = await once(child, 'message');
  return port;
}

export interface Callers {
  counts: { open: number; retried: number; lost: number };
  /** Starts one more agent, which tries until it is through. Each two share an address. */
  add(): void;
  /** Connections that send a byte and then nothing, each from an address of its own. */
  flood(count: number): void;
  closeAll(): void;
}

export function createCallers(rig: Rig, port: number): Callers {
  const counts = { open: 0, retried: 0, lost: 0 };
  const sockets = new Set<Socket>();
  let addresses = 0;

  function dial(source: number): Socket {
    const localAddress = `127.${1 + (source >> 14)}.${(source >> 7) & 127}.${1 + (source & 127)}`;
    const socket = connect({ host: LOOPBACK, port, localAddress, noDelay: true }).on('error', () => {});
    sockets.add(socket);
    return socket;
  }

  function attempt(source: number): void {
    const socket = dial(source);
    let isOpen = false;
    let deadline = setTimeout(() => socket.destroy(), TIMINGS.routeCheckMs);
    let next: NodeJS.Timeout | undefined;
    const nextGap = createGaps();
    function round(): void {
      next = setTimeout(round, Math.round(DEFAULT_SETTINGS.roundMs * nextGap()));
      deadline = setTimeout(() => socket.destroy(), TIMINGS.keepaliveTimeoutMs);
      socket.write(REPORT_AND_PING);
      if (Math.random() * ROUNDS_PER_PING_BACK < 1) setTimeout(() => socket.write(PING), 1000);
    }
    open(socket, true, () => {
      isOpen = true;
      counts.open++;
      clearTimeout(deadline);
      socket.on('data', () => clearTimeout(deadline));
      next = setTimeout(round, Math.round(Math.random() * DEFAULT_SETTINGS.roundMs));
    });
    socket.on('close', () => {
      clearTimeout(deadline);
      clearTimeout(next);
      if (isOpen) counts.open--;
      if (!sockets.has(socket)) return;
      counts[isOpen ? 'lost' : 'retried']++;
      setTimeout(() => sockets.delete(socket) && attempt(source), TIMINGS.backoffMaxMs * (0.5 + Math.random() / 2));
    });
  }

  function closeAll(): void {
    for (const socket of sockets) socket.destroy();
    sockets.clear();
  }

  rig.defer(closeAll);
  return {
    counts,
    add: () => attempt(addresses++ >> 1),
    flood(count) {
      for (let made = 0; made < count; made++, addresses += 2)
        dial(addresses >> 1)
          .resume()
          .write(FILL);
    },
    closeAll,
  };
}
