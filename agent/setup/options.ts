import type { Logger } from 'pino';
import type { Dialer } from '../basics/dialer.ts';
import type { Timings } from '../basics/timings.ts';
import type { ReadKernelFile } from '../kernel/files.ts';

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
  /** Left out, the agent knows nothing of its kernel. */
  readKernelFile?: ReadKernelFile;
  log: Logger;
  timings?: Partial<Timings>;
  maxRelayConnections?: number;
}
