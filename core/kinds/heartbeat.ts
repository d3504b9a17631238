// When did this node's kubelet last renew its Lease?

import { type HeartbeatProbe, idOf } from '../probes/probe.ts';
import { relayedTimeout } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

export function heartbeatProbe(node: string): HeartbeatProbe {
  return { kind: 'heartbeat', id: idOf(node, 'heartbeat'), node, network: 'host' };
}

export const heartbeat: Kind<HeartbeatProbe> = {
  runsOn: 'aggregator',
  pacedBy: 'aggregator',
  isLookup: false,
  wire: undefined,
  level: () => 0,

  judge: (_, outcome) => judgeDelivery(outcome),
  sameTarget: () => true,
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: () => 'api',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: relayedTimeout,
  mayOverlap: () => false,
  bursts: undefined,

  describe: ({ node }) => `the Lease of ${node}`,
  check: () => 'heartbeat',
  areas: { heartbeat: undefined },
};
