// Which agents are connected, and what each last said of itself.
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { AgentFacts, AgentState } from '../../core/cluster/agent-state.ts';
import type { Inventory, Network } from '../../core/cluster/inventory.ts';
import { agentId } from '../../core/cluster/origin.ts';
import type { RecordOutcome } from '../../core/evidence/store.ts';
import { decodeFacts, decodeRoute } from '../../core/wire/wire.ts';
import { clip } from '../../core/wire/wire-basics.ts';
import type * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { AgentIdentity } from '../contracts/cluster.ts';
import { createAllowances } from './allowance.ts';
import { createSession, type Session } from './session.ts';

/** The transport's side of an admitted stream. */
export interface Link {
  write(message: pb.ExchangeResponse): void;
  close(reason: string): void;
}

export interface LinkHandler {
  receive(message: pb.ExchangeRequest): void;
  closed(): void;
}

export interface Fleet {
  accept(identity: AgentIdentity, link: Link): LinkHandler;
  /** The same list until something other than a time or a delay changes. */
  agents(): AgentState[];
  state(id: string): AgentState | undefined;
  sessions: ReadonlyMap<string, { session: Session }>;
  /** The agents whose streams have begun since the last call. */
  takeArrivals(): Set<string>;
  /** How many agents have been heard for the first time. */
  newcomers(): number;
  /** Ends the streams of agents that have gone quiet, and forgets the nodes that have left. */
  prune(inventory: Inventory, silentAfterMs: number): void;
}

export interface FleetOptions {
  log: Logger;
  now(): number;
  onOutcome: RecordOutcome;
  onDropped?(network: Network, results: number): void;
}

export function createFleet({ log, now, onOutcome, onDropped }: FleetOptions): Fleet {
  const states = new Map<string, AgentState>();
  const sessions = new Map<string, { session: Session; link: Link }>();
  const allowances = createAllowances(now);
  const waitingFacts = new Map<string, AgentFacts>();
  let arrivals = new Set<string>();
  let newcomers = 0;
  /** No open stream was last heard before this. */
  let allHeardAt = 0;
  let listed: AgentState[] | undefined;
  let prunedFor: Inventory['nodes'] | undefined;

  function update(id: string, change: Partial<AgentState>): void {
    const state = states.get(id);
    if (state) states.set(id, { ...state, ...change });
    listed = undefined;
  }

  /** A change costs a new plan. Past the agent's allowance, its latest facts wait their turn. */
  function offerFacts(id: string, facts: AgentFacts): void {
    waitingFacts.delete(id);
    if (isDeepStrictEqual(facts, states.get(id)?.facts)) return;
    if (allowances.take(id, 'facts')) update(id, { facts });
    else waitingFacts.set(id, facts);
  }

  function endSession(id: string, reason: string): boolean {
    const current = sessions.get(id);
    if (!current) return false;
    sessions.delete(id);
    arrivals.delete(id);
    waitingFacts.delete(id);
    current.session.end();
    current.link.close(reason);
    log.debug({ agent: id, reason }, 'agent disconnected');
    return true;
  }

  function drop(id: string, reason: string): void {
    if (endSession(id, reason)) update(id, { reporting: false });
  }

  function dropSilent(heardBy: number): void {
    if (allHeardAt >= heardBy) return;
    allHeardAt = now();
    for (const id of sessions.keys()) {
      const heardAt = states.get(id)?.lastHeardAt ?? 0;
      if (heardAt < heardBy) drop(id, 'nothing was heard');
      else allHeardAt = Math.min(allHeardAt, heardAt);
    }
  }

  function greet({ node, network, podUid }: AgentIdentity, hello: pb.Hello, link: Link): void {
    const id = agentId({ node, network });
    endSession(id, 'a newer stream took over');
    sessions.set(id, { session: createSession(link.write, onOutcome), link });
    const route = decodeRoute(hello.route);
    const known = states.get(id);
    arrivals.add(id);
    if (!known) newcomers++;
    const state: AgentState = {
      node,
      network,
      podUid,
      route,
      version: clip(hello.version),
      facts: decodeFacts(hello.facts),
      reporting: true,
      saidGoodbye: false,
      lastHeardAt: now(),
      loopDelayMs: 0,
      droppedAt: known?.droppedAt,
    };
    // A Hello that says nothing new needs no new plan.
    if (known && isDeepStrictEqual({ ...known, lastHeardAt: state.lastHeardAt, loopDelayMs: 0 }, state)) {
      known.lastHeardAt = state.lastHeardAt;
    } else {
      states.set(id, state);
      listed = undefined;
    }
    log.debug({ agent: id, route }, 'agent connected');
  }

  return {
    sessions,
    state: (id) => states.get(id),
    newcomers: () => newcomers,
    takeArrivals() {
      const taken = arrivals;
      arrivals = new Set();
      return taken;
    },
    agents() {
      for (const [id, facts] of [...waitingFacts]) offerFacts(id, facts);
      listed ??= [...states.values()];
      return listed;
    },

    accept(identity, link) {
      const id = agentId(identity);
      const isCurrent = (): boolean => sessions.get(id)?.link === link;
      let greeted = false;
      return {
        closed() {
          if (isCurrent()) drop(id, 'the stream ended');
        },
        receive({ message }) {
          if (!greeted) {
            greeted = true;
            if (message.case === 'hello') greet(identity, message.value, link);
            else link.close('the first message must be a Hello');
            return;
          }
          const state = states.get(id);
          const current = sessions.get(id);
          if (!state || current?.link !== link) return;
          state.lastHeardAt = now();
          if (message.case === 'report') {
            state.loopDelayMs = message.value.loopDelayMs;
            if (message.value.dropped > 0) {
              state.droppedAt = state.lastHeardAt;
              onDropped?.(state.network, message.value.dropped);
            }
            current.session.receive(message.value, state.lastHeardAt);
          } else if (message.case === 'facts') {
            offerFacts(id, decodeFacts(message.value));
          } else if (message.case === 'goodbye') {
            update(id, { saidGoodbye: true });
            drop(id, 'goodbye');
          }
        },
      };
    },

    prune(inventory, silentAfterMs) {
      dropSilent(now() - silentAfterMs);
      if (!inventory.loaded || prunedFor === inventory.nodes) return;
      prunedFor = inventory.nodes;
      const nodes = new Set(inventory.nodes.map(({ name }) => name));
      for (const [id, { node }] of states) {
        if (nodes.has(node)) continue;
        drop(id, 'its node has left the cluster');
        states.delete(id);
        listed = undefined;
      }
    },
  };
}
