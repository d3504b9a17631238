// A pod agent's side of a shared connection: whether it has a carrier, and how long it waits for it.
import { Route } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { slowedDown } from '../basics/timings.ts';
import { MAX_SPREAD_MS } from './backoff.ts';
import { CARRIER_SAYS } from './carrier.ts';
import { type Connection, type ConnectOptions, connect } from './connection.ts';

/** Longer than a host agent's longest pause and the attempt after it. */
const MAX_WAIT_MS = 1.5 * MAX_SPREAD_MS;

export interface Rider {
  offer(key: Uint8Array): void;
  hasOffer(): boolean;
  /** Its last stream was carried, and the carrier still answers. That one then sets the pace of the attempts. */
  isRiding(): boolean;
  /** A stream is about to open on this connection. */
  opening(connection: Connection): void;
  accepted(connection: Connection): void;
  /** Waits while the carrier looks for a route. Rejects if it finds none, or does not answer. */
  board(options: ConnectOptions, signal: AbortSignal): Promise<Connection>;
}

export function createRider([address]: readonly string[]): Rider {
  let carrierKey: Uint8Array | undefined;
  let isRiding = false;

  return {
    offer(key) {
      carrierKey = key;
    },
    hasOffer: () => carrierKey !== undefined,
    isRiding: () => isRiding,
    opening({ carried }) {
      isRiding = false;
      // The aggregator offers a key again once the host agent reports.
      if (!carried) carrierKey = undefined;
    },
    accepted({ carried }) {
      isRiding = carried;
    },
    async board(options, signal) {
      if (!address) throw new Error("the node's address is not known");
      const candidate = { route: Route.OWN_HOST, endpoint: { address, port: options.directory.relayPort } };
      // The hop stays within the node, so its check needs no more time in a large cluster.
      const timings = {
        ...options.timings,
        keepaliveMs: slowedDown(options.timings, options.directory.slowdown).keepaliveMs,
      };
      for (const untilMs = performance.now() + MAX_WAIT_MS; ; ) {
        try {
          return await connect(candidate, { ...options, timings, carrierKey }, signal);
        } catch (error) {
          const { code } = error as { code?: unknown };
          if (code === CARRIER_SAYS.askAgain.code && performance.now() < untilMs && !signal.aborted) continue;
          if (code !== CARRIER_SAYS.goAlone.code) isRiding = false;
          throw error;
        }
      }
    },
  };
}
