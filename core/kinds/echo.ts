// Does a packet reach another agent, and come back?

import { agentId, type Origin } from '../cluster/origin.ts';
import { type EchoProbe, familyMark, idOf, type Peer, type Transport } from '../probes/probe.ts';
import { asker } from '../probes/words.ts';
import { plainTimeout, sameAddress, TRANSPORTS } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

export function echoProbe({ node, network }: Origin, to: Peer, transport: Transport): EchoProbe {
  const { address, port, identity } = to;
  const id = idOf(agentId({ node, network }), 'echo', transport, agentId(to) + familyMark(address));
  return { kind: 'echo', id, node, network, peer: to.node, address, port, transport, identity };
}

export function fullSizeProbe(from: Origin, to: Peer, bytes: number): EchoProbe {
  const small = echoProbe(from, to, 'udp');
  return { ...small, id: idOf(small.id, 'full-size'), bytes };
}

export const echo: Kind<EchoProbe> = {
  runsOn: 'agent',
  pacedBy: 'agent',
  isLookup: false,
  wire: {
    destination: (probe) => probe,
    encode: ({ transport, bytes, findsLimit }) => ({
      case: 'echo',
      value: { transport: TRANSPORTS[transport], packetBytes: bytes, findLimit: findsLimit },
    }),
  },
  level: ({ runs, bytes }) => (runs === undefined && bytes === undefined ? 0 : 1),

  judge({ identity }, outcome) {
    const responder = outcome.more?.responder;
    return judgeDelivery(outcome) ?? (identity && responder && responder !== identity ? 'wrong-responder' : undefined);
  },
  sameTarget: (a, b) => a.bytes === b.bytes && sameAddress(a, b),
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: () => 'paths',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: plainTimeout,
  mayOverlap: ({ findsLimit }) => !findsLimit,
  bursts: {
    runs: 100,
    runsPerQuery: 10,
    isWatched: ({ network, transport, bytes }) => network === 'pod' && transport === 'udp' && bytes === undefined,
  },

  describe(probe) {
    const size = probe.bytes ? ` of ${probe.bytes} bytes` : '';
    return `${probe.transport.toUpperCase()} echo${size} from ${asker(probe)} to ${probe.peer}`;
  },
  check: ({ bytes, network }) => (bytes ? 'echo-full-size' : network === 'pod' ? 'echo-pod' : 'echo-host'),
  areas: { echo: 'paths' },
};
