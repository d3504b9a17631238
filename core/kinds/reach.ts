// Does one address answer on one port, and what does it make of a URL?

import { agentId, type Origin } from '../cluster/origin.ts';
import { idOf, type ReachProbe } from '../probes/probe.ts';
import { asker } from '../probes/words.ts';
import { sameAddress, TRANSPORTS } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

export const REACH_LEVEL = 3;
/** Long enough for the kernel to repeat a lost SYN once. */
const CONNECT_TIMEOUT_MS = 1500;
const ANSWER_TIMEOUT_MS = 3500;
/** For loading the HTTP client, and for the connection that tries the other scheme. */
const URL_SPARE_MS = 1200;
const SPARE_MS = 300;

export type ReachSpec = Pick<ReachProbe, 'address' | 'port' | 'transport' | 'url' | 'dnsName'> &
  Partial<Pick<ReachProbe, 'connectTimeoutMs' | 'answerTimeoutMs'>>;

export function reachProbe({ node, network }: Origin, spec: ReachSpec): ReachProbe {
  const { address, port, transport, url, dnsName } = spec;
  const { connectTimeoutMs = CONNECT_TIMEOUT_MS, answerTimeoutMs = ANSWER_TIMEOUT_MS } = spec;
  const id = idOf(agentId({ node, network }), url ? 'reach url' : 'reach', transport, address, String(port));
  return {
    kind: 'reach',
    id,
    node,
    network,
    address,
    port,
    transport,
    url,
    dnsName,
    connectTimeoutMs,
    answerTimeoutMs,
  };
}

export const reach: Kind<ReachProbe> = {
  runsOn: 'agent',
  pacedBy: 'agent',
  isLookup: false,
  wire: {
    destination: (probe) => probe,
    encode: ({ transport, url, dnsName, connectTimeoutMs, answerTimeoutMs }) => ({
      case: 'reach',
      value: { transport: TRANSPORTS[transport], url, dnsName, connectTimeoutMs, answerTimeoutMs },
    }),
  },
  level: () => REACH_LEVEL,

  judge: (_, outcome) => judgeDelivery(outcome),
  sameTarget: (a, b) => sameAddress(a, b) && a.url === b.url,
  hasLargeSamples: false,
  withoutSecrets: (probe) => ({ ...probe, url: probe.url && new URL(probe.url).origin }),

  load: () => 'hosts',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: ({ url, connectTimeoutMs, answerTimeoutMs }) =>
    connectTimeoutMs + (url ? answerTimeoutMs + URL_SPARE_MS : SPARE_MS),
  mayOverlap: () => false,
  bursts: undefined,

  describe: (probe) =>
    `${probe.transport.toUpperCase()} from ${asker(probe)} to port ${probe.port} of ${probe.address}`,
  check: () => undefined,
  areas: { reach: undefined },
};
