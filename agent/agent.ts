import type { Logger } from 'pino';
import type { Dialer } from './dialer.ts';
import type { Timings } from './timings.ts';

/** Gives a file's present text, and throws or rejects where it cannot be read. */
export type ReadFile = () => string | Promise<string>;

export interface AgentOptions {
  network: 'pod' | 'host';
  /** The node's addresses. A host agent answers UDP echoes on each; a pod agent finds its host agent there. */
  hostIps: readonly string[];
  /** UDP and TCP. */
  echoPort: number;
  /** Where a host agent's relay listens. A pod agent ignores it. */
  relayPort: number;
  /** Serves `GET /readyz`. Left out, there is no health server. */
  healthPort?: number;
  dialer: Dialer;
  /** The proto JSON of a Directory. Read on each connection attempt. */
  readDirectory: ReadFile;
  /** Read on each connection attempt. */
  readToken: ReadFile;
  readResolvConf: ReadFile;
  readHostsFile: ReadFile;
  log: Logger;
  timings?: Partial<Timings>;
  maxRelayConnections?: number;
}

export interface Agent {
  /** Says goodbye, waits a bounded time for that to arrive, and closes every socket. */
  stop(): Promise<void>;
}

/** Resolves once every listener has tried its port, whether or not an aggregator can be reached. */
export declare function startAgent(options: AgentOptions): Promise<Agent>;
