// How is the agent's own network stack set up?

import { agentId, type Origin } from '../cluster/origin.ts';
import { familyMark, type InspectProbe, idOf, type Peer } from '../probes/probe.ts';
import { asker } from '../probes/words.ts';
import { plainTimeout, sameAddress } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

// The kernel starts evicting entries at 95%.
const CONNTRACK_NEARLY_FULL = 0.9;

export function inspectProbe({ node, network }: Origin, about?: Peer): InspectProbe {
  const id = idOf(
    agentId({ node, network }),
    about ? `inspect ${agentId(about)}${familyMark(about.address)}` : 'inspect',
  );
  return { kind: 'inspect', id, node, network, address: about?.address ?? '', port: 0, sender: about?.identity };
}

export const inspect: Kind<InspectProbe> = {
  runsOn: 'agent',
  pacedBy: 'agent',
  isLookup: false,
  wire: {
    destination: (probe) => probe,
    encode: ({ sender }) => ({ case: 'inspect', value: { sender } }),
  },
  level: () => 1,

  judge(_, outcome) {
    const table = outcome.more?.inspection?.conntrack;
    const isNearlyFull = table && table.count >= table.max * CONNTRACK_NEARLY_FULL;
    return judgeDelivery(outcome) ?? (isNearlyFull ? 'table-full' : undefined);
  },
  sameTarget: sameAddress,
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: () => 'paths',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: plainTimeout,
  mayOverlap: () => true,
  bursts: undefined,

  describe: (probe) => `the network settings of ${asker(probe)}`,
  check: () => undefined,
  areas: { inspect: undefined },
};
