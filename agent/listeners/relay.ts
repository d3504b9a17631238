import type { Server, Socket } from 'node:net';
import { ROUTE_CHECK_BYTES } from '../../proto/binding.ts';
import { type Dialer, type Endpoint, formatEndpoint } from '../basics/dialer.ts';
import { HOP_PREFACE } from '../basics/hop.ts';
import type { Timings } from '../basics/timings.ts';
import { accept, type Close } from './accept.ts';
import { createSourceLimit } from './source-limit.ts';

/** Both agents of 5,000 nodes, and room for attempts that lose their race. */
export const MAX_RELAYED = 12_000;
/** The most that a host agent's probes, bursts and other listeners hold at a time. */
const OWN_DESCRIPTORS = 2400;
/** How long a refusal shows in the agent's facts. */
const FULL_MEMORY_MS = 60_000;
/** A pipe lags when more than this waits for the kernel to take it. A TLS client's first message is smaller. */
const LAG_BYTES = 4096;
/** HTTP/2 sends no more than 64 KiB before the other end has read it, so only a pipe that is abused passes this. */
const MAX_LAG_BYTES = 128 * 1024;
const MAX_LAGGING = 128;
/** More pipes than this are left to notice a dead route by their own pings. */
const MAX_DROPPED_WITH_ROUTE = 16;
const SWEEPS_PER_WAIT = 5;

export interface RelayOptions {
  dialer: Dialer;
  timings: Pick<Timings, 'relayWaitMs' | 'relayIdleMs'>;
  maxConnections?: number;
  /** Takes over a connection from the node's own pod agent, which is not relayed. */
  onHop?(caller: Socket): void;
}

export interface Relay {
  serve(server: Server): Close;
  /** The agent's own uplink works on this address. Pipes to an earlier one carry on. */
  routeUp(destination: Endpoint): void;
  /** Drops the pipes that used it, if they are few, so that their agents look elsewhere at once. */
  routeDown(destination: Endpoint): void;
  wasFull(): boolean;
}

interface Pipe {
  caller: Socket;
  onward?: Socket;
  destination?: Endpoint;
  /** In sweeps, since the caller came. Once the pipe is proven, since the destination last sent something. */
  age: number;
  bytesBack: number;
}

/** How many pipes fit, at two descriptors each, without taking those that the agent needs itself. */
export function relayCapacity(descriptors: number): number {
  return Math.min(MAX_RELAYED, Math.floor(Math.max(descriptors - OWN_DESCRIPTORS, descriptors / 4) / 2));
}

/**
 * Passes other agents' TLS connections on, unread. Callers have no say in the destination, and it is
 * always one that already reaches the aggregator, so relays cannot form a loop.
 */
export function createRelay({ dialer, timings, maxConnections = MAX_RELAYED, onHop }: RelayOptions): Relay {
  const sweepMs = Math.min(timings.relayWaitMs, timings.relayIdleMs) / SWEEPS_PER_WAIT;
  const idleSweeps = timings.relayIdleMs / sweepMs;
  const pipes = new Set<Pipe>();
  /** Oldest first. The aggregator has not yet answered their route check, which it does only for an agent. */
  const unproven = new Set<Pipe>();
  /** With the first bytes of each. */
  const waitingForRoute = new Map<Pipe, Buffer>();
  const lagging = new Set<Socket>();
  const mayConnect = createSourceLimit();
  let live: Endpoint | undefined;
  let fullAtMs = Number.NEGATIVE_INFINITY;
  let sweeper: NodeJS.Timeout | undefined;

  function forget(pipe: Pipe): void {
    for (const collection of [pipes, unproven, waitingForRoute]) collection.delete(pipe);
    if (pipes.size > 0) return;
    lagging.clear();
    clearInterval(sweeper);
    sweeper = undefined;
  }

  function drop(pipe: Pipe): void {
    forget(pipe);
    pipe.caller.destroy();
    pipe.onward?.destroy();
  }

  // One timer for all, as a timer for each pipe would have to be moved on every packet.
  function sweep(): void {
    for (const pipe of pipes) if (++pipe.age >= (pipe.onward ? idleSweeps : SWEEPS_PER_WAIT)) drop(pipe);
    for (const socket of lagging) if (socket.destroyed || socket.writableLength <= LAG_BYTES) lagging.delete(socket);
  }

  function pass(pipe: Pipe, to: Socket, bytes: Buffer): void {
    to.write(bytes);
    if (to.writableLength <= LAG_BYTES) return;
    if (to.writableLength > MAX_LAG_BYTES || lagging.add(to).size > MAX_LAGGING) {
      lagging.delete(to);
      drop(pipe);
    }
  }

  function connect(pipe: Pipe, destination: Endpoint, firstBytes: Buffer): void {
    const { caller } = pipe;
    const onward = dialer.connectTcp(destination);
    pipe.onward = onward;
    pipe.destination = destination;
    onward.on('error', ignore).on('close', () => caller.destroySoon());
    onward.on('data', (bytes: Buffer) => {
      if (pipe.bytesBack < ROUTE_CHECK_BYTES) pipe.bytesBack += bytes.length;
      if (pipe.bytesBack >= ROUTE_CHECK_BYTES) {
        pipe.age = 0;
        unproven.delete(pipe);
      }
      pass(pipe, caller, bytes);
    });
    caller.on('data', (bytes: Buffer) => pass(pipe, onward, bytes));
    pass(pipe, onward, firstBytes);
  }

  /** A caller that says nothing never costs the aggregator a connection. */
  function onFirstBytes(pipe: Pipe, bytes: Buffer): void {
    if (live) connect(pipe, live, bytes);
    else if (bytes.length > LAG_BYTES) drop(pipe);
    else {
      waitingForRoute.set(pipe, bytes);
      pipe.caller.once('data', (more: Buffer) => pipe.onward || onFirstBytes(pipe, Buffer.concat([bytes, more])));
    }
  }

  /** A caller that has had time for its handshake and is still unproven gives way to a new one. */
  function makeRoom(): boolean {
    if (pipes.size < maxConnections) return true;
    const [oldest] = unproven;
    const givesWay = oldest !== undefined && oldest.age >= SWEEPS_PER_WAIT;
    if (givesWay) drop(oldest);
    else onFull();
    return givesWay;
  }

  function onConnection(caller: Socket): void {
    if (!mayConnect(caller.remoteAddress ?? '') || !makeRoom()) {
      caller.destroy();
      return;
    }
    const pipe: Pipe = { caller, onward: undefined, destination: undefined, age: 0, bytesBack: 0 };
    pipes.add(pipe);
    unproven.add(pipe);
    sweeper ??= setInterval(sweep, sweepMs);
    caller.on('close', () => drop(pipe));
    caller.once('data', (bytes: Buffer) => {
      if (!onHop || bytes[0] !== HOP_PREFACE) return onFirstBytes(pipe, bytes);
      forget(pipe);
      caller.pause().unshift(bytes.subarray(1));
      onHop(caller);
    });
  }

  function onFull(): void {
    fullAtMs = performance.now();
  }

  return {
    serve: (server) => accept(server, { maxConnections: Number.POSITIVE_INFINITY, onConnection, onFull }),
    routeUp(destination) {
      live = destination;
      for (const [pipe, firstBytes] of waitingForRoute) connect(pipe, destination, firstBytes);
      waitingForRoute.clear();
    },
    routeDown(destination) {
      const isDead = (used?: Endpoint): boolean => !!used && formatEndpoint(used) === formatEndpoint(destination);
      if (isDead(live)) live = undefined;
      // One late ping from a busy aggregator must not send a whole cluster back to it for new handshakes.
      const stranded = [...pipes].filter((pipe) => isDead(pipe.destination));
      if (stranded.length <= MAX_DROPPED_WITH_ROUTE) for (const pipe of stranded) drop(pipe);
    },
    wasFull: () => performance.now() - fullAtMs < FULL_MEMORY_MS,
  };
}

/** A socket closes after its error, and that is handled. */
function ignore(): void {}
