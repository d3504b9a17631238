// Did a DNS replica load the Corefile that it was last given, and how busy is it? Its metrics tell both.
import { agentId, type Origin } from '../cluster/origin.ts';
import { type DnsServer, idOf, type ReloadProbe } from '../probes/probe.ts';
import { server } from '../probes/words.ts';
import { plainTimeout } from './common.ts';
import type { Kind } from './kind.ts';

export function reloadProbe({ node, network }: Origin, replica: DnsServer, port: number): ReloadProbe {
  const id = idOf(agentId({ node, network }), 'reload', replica.address);
  return { kind: 'reload', id, node, network, replica, port };
}

export const reload: Kind<ReloadProbe> = {
  runsOn: 'agent',
  pacedBy: 'agent',
  isLookup: false,
  wire: {
    destination: ({ replica, port }) => ({ address: replica.address, port }),
    encode: () => ({ case: 'reload', value: {} }),
  },
  level: () => 2,

  // A metrics port may be closed on purpose, so getting no answer there is no fault.
  judge: (_, { more }) => (more?.reload === 'failed' ? 'unhealthy' : undefined),
  sameTarget: (a, b) => a.port === b.port && a.replica.pod === b.replica.pod,
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: () => 'paths',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: plainTimeout,
  // The agent compares each run with the one before.
  mayOverlap: () => false,
  bursts: undefined,

  describe: ({ replica }) => `the metrics of ${server(replica)}`,
  check: () => undefined,
  areas: { reload: undefined },
};
