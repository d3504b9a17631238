import type { Origin } from './origin.ts';

export type UplinkRoute = 'pod' | 'service' | 'aggregator-host' | 'own-host' | 'unknown';

export interface AgentFacts {
  resolvConf: string;
  hostsFile: string;
  /** 0 if it could not listen. */
  echoPort: number;
  listenErrors: string[];
  relayFull: boolean;
  /** The schema documents these three. An older agent has none. */
  probeLevel?: number;
  identity?: string;
  mtu?: number;
}

/** What is known of the last agent that spoke for a node and network. Kept while the node exists. */
export interface AgentState extends Origin {
  podUid: string;
  version: string;
  route: UplinkRoute;
  facts: AgentFacts;
  reporting: boolean;
  saidGoodbye: boolean;
  lastHeardAt: number;
  loopDelayMs: number;
  /** When it last said that it had dropped results. */
  droppedAt?: number;
}
