import type { Target } from '../cluster/settings.ts';
import { describeLookup } from '../ingress/describe.ts';
import { describeSilence } from '../ingress/validation.ts';
import type { Fetch, HostObservation } from '../probes/observation.ts';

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
