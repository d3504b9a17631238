// Can the API server reach this port on one of our own pods?

import { idOf, type PodDialProbe } from '../probes/probe.ts';
import { relayedTimeout } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

export function podDialProbe(node: string, pod: string, port: number): PodDialProbe {
  return { kind: 'pod-dial', id: idOf(node, 'pod-dial', String(port)), node, network: 'pod', pod, port };
}

export const podDial: Kind<PodDialProbe> = {
  runsOn: 'aggregator',
  pacedBy: 'aggregator',
  isLookup: false,
  wire: undefined,
  level: () => 0,

  judge: (_, outcome) => judgeDelivery(outcome),
  sameTarget: (a, b) => a.pod === b.pod,
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: () => 'api',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: relayedTimeout,
  mayOverlap: () => false,
  bursts: undefined,

  describe: ({ node, port }) => `the API server's call to port ${port} of the pod agent on ${node}`,
  check: () => 'pod-dial',
  areas: { 'pod-dial': undefined },
};
