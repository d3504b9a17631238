// Does a TCP handshake complete?

import { agentId, type Origin } from '../cluster/origin.ts';
import { type ConnectProbe, familyMark, idOf, type Peer } from '../probes/probe.ts';
import { asker } from '../probes/words.ts';
import { plainTimeout, sameAddress } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

export function connectProbe({ node, network }: Origin, to: Peer, target: ConnectProbe['target']): ConnectProbe {
  const id = idOf(agentId({ node, network }), 'connect', target, to.node + familyMark(to.address));
  return { kind: 'connect', id, node, network, peer: to.node, address: to.address, port: to.port, target };
}

/** To a peer agent's address, on a port that Services use and the agent does not. One pair may try many ports. */
export function portProbe(from: Origin, to: Peer, port: number): ConnectProbe {
  const probe = connectProbe(from, { ...to, port }, 'service-port');
  return { ...probe, id: idOf(probe.id, String(port)) };
}

const CHECKS: Partial<Record<ConnectProbe['target'], string>> = {
  api: 'connect-api',
  'own-service': 'connect-self',
  'service-port': 'connect-port',
};

export const connect: Kind<ConnectProbe> = {
  runsOn: 'agent',
  pacedBy: 'agent',
  isLookup: false,
  wire: {
    destination: (probe) => probe,
    encode: () => ({ case: 'connect', value: {} }),
  },
  level: () => 0,

  judge({ target }, outcome) {
    // A refusal from a peer agent's address shows that packets went both ways. Elsewhere it may be a firewall's.
    const kernelIsEnough = target === 'agent' || target === 'unused-port' || target === 'service-port';
    return outcome.ending === 'refused' && kernelIsEnough ? undefined : judgeDelivery(outcome);
  },
  sameTarget: sameAddress,
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: ({ target }) => (target === 'ingress' ? 'hosts' : 'paths'),
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: plainTimeout,
  mayOverlap: () => true,
  bursts: undefined,

  describe: (probe) => `TCP from ${asker(probe)} to port ${probe.port} on ${probe.peer}`,
  check: ({ target }) => CHECKS[target] ?? 'connect',
  areas: { connect: undefined },
};
