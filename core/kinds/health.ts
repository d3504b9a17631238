// Does the node's Service proxy say that it is healthy?
import { agentId, type Origin } from '../cluster/origin.ts';
import { type HealthProbe, idOf } from '../probes/probe.ts';
import { plainTimeout, sameAddress } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

// kube-proxy listens on all addresses by default, and on loopback alone under k3s.
const PROXY_HEALTH = { address: '127.0.0.1', port: 10_256 };

export function proxyHealthProbe({ node, network }: Origin): HealthProbe {
  return { kind: 'health', id: idOf(agentId({ node, network }), 'health'), node, network, ...PROXY_HEALTH };
}

export const health: Kind<HealthProbe> = {
  runsOn: 'agent',
  pacedBy: 'agent',
  isLookup: false,
  wire: {
    destination: (probe) => probe,
    encode: () => ({ case: 'health', value: {} }),
  },
  level: () => 2,

  judge(_, outcome) {
    if (outcome.ending === 'timeout' && outcome.more?.connected) return 'hung';
    // kube-proxy answers 200 or 503. Any other status comes from another program, and says nothing.
    return judgeDelivery(outcome) ?? (outcome.more?.httpStatus === 503 ? 'unhealthy' : undefined);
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

  describe: ({ node, port }) => `the Service proxy's health port (${port}) on ${node}`,
  // Many clusters have no such port, and its refusals must not count as failures on a dashboard.
  check: () => undefined,
  areas: { health: undefined },
};
