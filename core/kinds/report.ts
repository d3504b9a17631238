// Has this agent been heard from?

import { agentId, type Origin } from '../cluster/origin.ts';
import { idOf, type ReportProbe } from '../probes/probe.ts';
import { plainTimeout } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

export function reportProbe({ node, network }: Origin): ReportProbe {
  return { kind: 'report', id: idOf(agentId({ node, network }), 'report'), node, network };
}

export const report: Kind<ReportProbe> = {
  runsOn: 'aggregator',
  pacedBy: 'aggregator',
  isLookup: false,
  wire: undefined,
  level: () => 0,

  judge: (_, outcome) => judgeDelivery(outcome),
  sameTarget: () => true,
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: () => 'free',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: plainTimeout,
  mayOverlap: () => false,
  bursts: undefined,

  describe: ({ network, node }) => `reports of the ${network} agent on ${node}`,
  check: () => undefined,
  areas: { report: undefined },
};
