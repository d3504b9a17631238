// Keeps callers that never authenticate from spending the time and memory that agents need. Each connection is
// charged to its source address before its TLS handshake, and the charge is refunded once it opens an agent's stream.
import type { Socket } from 'node:net';
import type { Logger } from 'pino';
import { memoized } from '../../core/basics/collections.ts';
import type { AgentPod, Inventory, NodeInfo } from '../../core/cluster/inventory.ts';
import { createAllowances } from './allowance.ts';

// Longer than the slowest agent's check of a route.
export const AUTHENTICATE_WITHIN_MS = 15_000;
// An agent leaves after one refusal, and each costs the check of a signature.
export const MAX_REFUSED_CALLS = 4;
// An agent races its routes, so its stream also pays for an attempt that lost.
const REFUND = 2;
// Twice the largest fleet.
const MAX_PROVEN = 20_000;
const LOG_GAP_MS = 10_000;
const ALL_KNOWN = 'all known addresses';
const ALL_STRANGERS = 'all strangers';

export interface HandshakeGateOptions {
  inventory(): Pick<Inventory, 'nodes' | 'agentPods'>;
  log: Logger;
  now(): number;
}

/** A `peer` is ADDRESS:PORT as grpc-js writes it, with no brackets around an IPv6 address. */
export interface HandshakeGate {
  /** Closes the socket, or passes it on. */
  accept(socket: Socket, shakeHands: (socket: Socket) => void): void;
  admitted(peer: string): void;
  refused(peer: string): void;
  close(): void;
}

interface Unproven {
  socket: Socket;
  source: string;
  wasStranger: boolean;
  refusals: number;
  timer: NodeJS.Timeout;
}

const ofNodes = memoized(
  (nodes: NodeInfo[]) => new Set(nodes.flatMap((node) => node.addresses.map((it) => it.address))),
);
const ofPods = memoized((pods: AgentPod[]) => new Set(pods.flatMap((pod) => pod.addresses)));

export function createHandshakeGate({ inventory, log, now }: HandshakeGateOptions): HandshakeGate {
  const allowances = createAllowances(now);
  const unproven = new Map<string, Unproven>();
  // The inventory does not know the addresses of tunnel devices, which host agents and relays often come from.
  const proven = new Set<string>();
  let loggedAt = Number.NEGATIVE_INFINITY;

  function isStranger(source: string): boolean {
    const { nodes, agentPods } = inventory();
    return !proven.has(source) && !ofNodes(nodes).has(source) && !ofPods(agentPods).has(source);
  }

  function charge(source: string, wasStranger: boolean): boolean {
    if (!wasStranger) return allowances.take(source, 'handshakes') || allowances.take(ALL_KNOWN, 'spareHandshakes');
    return allowances.take(source, 'strangerHandshakes') && allowances.take(ALL_STRANGERS, 'allStrangersHandshakes');
  }

  function turnAway(socket: Socket, source: string): void {
    socket.destroy();
    if (now() - loggedAt < LOG_GAP_MS) return;
    loggedAt = now();
    log.warn({ source }, 'turned a connection away, after too many that did not authenticate');
  }

  function settle(peer: string): Unproven | undefined {
    const entry = unproven.get(peer);
    unproven.delete(peer);
    clearTimeout(entry?.timer);
    return entry;
  }

  return {
    accept(socket, shakeHands) {
      const source = socket.remoteAddress?.replace(/^::ffff:/, '') ?? '';
      const wasStranger = isStranger(source);
      if (!charge(source, wasStranger)) return turnAway(socket, source);
      const peer = `${socket.remoteAddress}:${socket.remotePort}`;
      settle(peer)?.socket.destroy();
      const timer = setTimeout(() => settle(peer)?.socket.destroy(), AUTHENTICATE_WITHIN_MS).unref();
      unproven.set(peer, { socket, source, wasStranger, refusals: 0, timer });
      socket.on('error', () => undefined);
      // Node sizes a connection's TLS buffer by the bytes that are already in, and takes 64 KiB if there are none.
      socket.once('readable', () => (socket.readableLength > 0 ? shakeHands(socket) : socket.destroy()));
    },
    admitted(peer) {
      const entry = settle(peer);
      if (!entry) return;
      allowances.refund(entry.source, 'handshakes', REFUND);
      if (entry.wasStranger) allowances.refund(ALL_STRANGERS, 'allStrangersHandshakes', REFUND);
      proven.delete(entry.source);
      const [oldest] = proven.size >= MAX_PROVEN ? proven : [];
      if (oldest) proven.delete(oldest);
      proven.add(entry.source);
    },
    refused(peer) {
      const entry = unproven.get(peer);
      if (entry && ++entry.refusals > MAX_REFUSED_CALLS) settle(peer)?.socket.destroy();
    },
    close() {
      for (const peer of unproven.keys()) settle(peer)?.socket.destroy();
    },
  };
}
