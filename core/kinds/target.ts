// Does a target from the operator's config resolve and answer?

import type { Target } from '../cluster/settings.ts';
import { describeLookup } from '../ingress/describe.ts';
import { describeSilence } from '../ingress/validation.ts';
import type { Fetch, HostObservation } from '../probes/observation.ts';
import type { TargetProbe } from '../probes/probe.ts';
import { asker } from '../probes/words.ts';
import { stepwiseTimeout } from './common.ts';
import { judgePodLookup } from './faults.ts';
import type { Kind } from './kind.ts';

function flawAt({ url, status }: Target, { address, hops: [hop] }: Fetch): string | undefined {
  if (!hop) return `${address} is a loopback, link-local or metadata address, which is never dialled`;
  if (hop.ending !== 'answered') return hop.ending && `${address}: ${describeSilence(hop)}`;
  if (url === undefined || (status === undefined ? hop.status < 400 : hop.status === status)) return undefined;
  return `${address} answers ${hop.status}${status === undefined ? '' : `, not ${status}`}`;
}

/** What is wrong with an operator's target. As for any client, one address that works is enough. */
export function targetFlaw(target: Target, { pod, fetches }: HostObservation): string | undefined {
  if (pod?.ending && pod.addresses.length === 0) return `its name gives ${describeLookup(pod)}`;
  const flaws = fetches.map((fetch) => flawAt(target, fetch));
  return flaws.includes(undefined) ? undefined : flaws[0];
}

export const target: Kind<TargetProbe> = {
  runsOn: 'agent',
  pacedBy: 'aggregator',
  isLookup: true,
  wire: {
    destination: (probe) => probe.server,
    encode: ({ target: { host, port, url }, stepTimeoutMs }) => ({
      case: 'target',
      value: { host, port, url, stepTimeoutMs },
    }),
  },
  level: () => 0,

  judge(probe, { ending, host: seen }) {
    if (ending !== 'answered') return ending;
    if (!seen) return 'malformed';
    return judgePodLookup(seen) ?? (targetFlaw(probe.target, seen) ? 'broken-link' : undefined);
  },
  sameTarget: (a, b) => a.target.status === b.target.status,
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: () => 'cluster',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: stepwiseTimeout,
  mayOverlap: () => false,
  bursts: undefined,

  describe: (probe) => `${probe.target.label}, from ${asker(probe)}`,
  check: () => 'target',
  areas: { target: 'configured' },
};
