// Is an ingress host served, at each link from its authority to its web server?

import type { HostInfo } from '../cluster/host-info.ts';
import { inspect } from '../ingress/links/inspect.ts';
import { leadsToLoopback } from '../ingress/loopback.ts';
import type { HostProbe } from '../probes/probe.ts';
import { asker } from '../probes/words.ts';
import { stepwiseTimeout } from './common.ts';
import { judgePodLookup } from './faults.ts';
import { encodeHostProbe } from './host-wire.ts';
import type { Kind } from './kind.ts';

/** Drops the key of an ACME challenge. Diagnosis needs only whether the body or record matched it. */
export function withoutKey(host: HostInfo): HostInfo {
  const { acme } = host;
  if (!acme?.challenge && !acme?.dns01) return host;
  const challenge = acme.challenge && { ...acme.challenge, key: '' };
  return { ...host, acme: { ...acme, challenge, dns01: acme.dns01 && { ...acme.dns01, key: '' } } };
}

export const host: Kind<HostProbe> = {
  runsOn: 'agent',
  pacedBy: 'aggregator',
  isLookup: true,
  wire: {
    destination: (probe) => probe.server,
    encode: (probe) => ({ case: 'host', value: encodeHostProbe(probe) }),
  },
  level: () => 0,

  judge(probe, { ending, host: seen }) {
    if (ending !== 'answered') return ending;
    if (!seen) return 'malformed';
    const unresolved = judgePodLookup(seen);
    const { chain, broken } = inspect(probe, seen);
    if (unresolved && !leadsToLoopback(chain)) return unresolved;
    return broken && !broken.info ? 'broken-link' : undefined;
  },
  sameTarget(a, b) {
    const one = a.host.acme?.challenge ?? a.host.acme?.dns01;
    const other = b.host.acme?.challenge ?? b.host.acme?.dns01;
    const sameChallenge =
      a.host.acme?.challenge?.token === b.host.acme?.challenge?.token &&
      one?.uid === other?.uid &&
      one?.presented === other?.presented;
    return a.cachePolicy === b.cachePolicy && a.host.changedAt === b.host.changedAt && sameChallenge;
  },
  hasLargeSamples: true,
  withoutSecrets: (probe) => ({ ...probe, host: withoutKey(probe.host) }),

  load: () => 'hosts',
  sharedAddress: (probe) => probe.host.sources.find(({ addresses }) => addresses.length > 0)?.addresses[0] ?? '',
  leavesCluster: () => false,
  timeoutMs: stepwiseTimeout,
  mayOverlap: () => false,
  bursts: undefined,

  describe: (probe) => `the host ${probe.host.name}, from ${asker(probe)}`,
  check: () => 'host',
  areas: { host: 'hosts' },
};
