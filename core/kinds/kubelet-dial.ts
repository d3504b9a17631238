// Can the API server reach this node's kubelet?

import { idOf, type KubeletDialProbe } from '../probes/probe.ts';
import { relayedTimeout } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

export function kubeletDialProbe(node: string, pod: string): KubeletDialProbe {
  return { kind: 'kubelet-dial', id: idOf(node, 'kubelet-dial'), node, network: 'host', pod };
}

export const kubeletDial: Kind<KubeletDialProbe> = {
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

  describe: ({ node }) => `the API server's call to the kubelet on ${node}`,
  check: () => 'kubelet-dial',
  areas: { 'kubelet-dial': 'nodeNames' },
};
