import type { Server, Socket } from 'node:net';
import { type Dialer, type Endpoint, formatEndpoint } from '../basics/dialer.ts';
import type { Timings } from '../basics/timings.ts';
import { accept, type Close } from './accept.ts';

export const MAX_RELAYED = 2048;
/** How long a refusal shows in the agent's facts. */
const FULL_MEMORY_MS = 60_000;

export interface RelayOptions {
  dialer: Dialer;
  timings: Pick<Timings, 'relayWaitMs' | 'relayIdleMs'>;
  maxConnections?: number;
}

export interface Relay {
  serve(server: Server): Close;
  /** The agent's own uplink works on this address. Pipes to an earlier one carry on. */
  routeUp(destination: Endpoint): void;
  /** Drops the pipes that used it, so that their agents look elsewhere at once. */
  routeDown(destination: Endpoint): void;
  wasFull(): boolean;
}

/**
 * Passes other agents' TLS connections on, unread. Callers have no say in the destination, and it is
 * always one that already reaches the aggregator, so relays cannot form a loop.
 */
export function createRelay({ dialer, timings, maxConnections = MAX_RELAYED }: RelayOptions): Relay {
  const waiting = new Map<Socket, NodeJS.Timeout>();
  const destinationByCaller = new Map<Socket, string>();
  let live: Endpoint | undefined;
  let fullAtMs = Number.NEGATIVE_INFINITY;

  function stopWaiting(caller: Socket): void {
    clearTimeout(waiting.get(caller));
    waiting.delete(caller);
  }

  function pipe(caller: Socket, destination: Endpoint): void {
    const onward = dialer.connectTcp(destination);
    destinationByCaller.set(caller, formatEndpoint(destination));
    caller.setTimeout(timings.relayIdleMs, () => caller.destroy());
    caller.on('close', () => {
      destinationByCaller.delete(caller);
      onward.destroy();
    });
    onward.on('error', () => caller.destroy());
    // Piping honours backpressure, which bounds each direction to one stream buffer.
    onward.on('connect', () => caller.pipe(onward).pipe(caller));
  }

  function onConnection(caller: Socket): void {
    if (live) {
      pipe(caller, live);
      return;
    }
    const timer = setTimeout(() => caller.destroy(), timings.relayWaitMs);
    waiting.set(caller, timer);
    caller.on('close', () => stopWaiting(caller));
  }

  function onFull(): void {
    fullAtMs = performance.now();
  }

  return {
    serve: (server) => accept(server, { maxConnections, onConnection, onFull }),
    routeUp(destination) {
      live = destination;
      for (const caller of waiting.keys()) {
        stopWaiting(caller);
        pipe(caller, destination);
      }
    },
    routeDown(destination) {
      const dead = formatEndpoint(destination);
      if (live && formatEndpoint(live) === dead) live = undefined;
      for (const [caller, used] of destinationByCaller) if (used === dead) caller.destroy();
    },
    wasFull: () => performance.now() - fullAtMs < FULL_MEMORY_MS,
  };
}
