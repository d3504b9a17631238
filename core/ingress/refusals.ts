// Whether those who validate a challenge are refused, by our requests in their names and by their own reports.
import type { HostInfo } from '../cluster/host-info.ts';
import type { Fetch } from '../probes/observation.ts';
import { describeSilence, PRIVATE_CA, validate } from './validation.ts';

/** Besides 401 and 403, what filters are set to answer. A 429 is left out, since our own repeats may earn it. */
const FILTER_STATUSES = [405, 406, 418, 451];
const SELF_CHECK_STATUS = /wrong status code '(\d{3})'/;
/** In Let's Encrypt's words, and in Pebble's. The 403 before "urn:" is the CA's own, and tells nothing. */
const CA_REFUSED =
  /(?:Invalid response from \S+(?: \[[^\]]*\])?:|Non-200 status code from HTTP: \S+ returned) (40[13])\b/;

/** It continues a sentence about the request. */
function refusalOf(fetch: Fetch): string | undefined {
  const validation = validate(fetch, PRIVATE_CA);
  if (validation.result === 'blocked') return validation.why;
  const last = fetch.hops.at(-1);
  if (last?.connected && last.ending === 'closed') return `is dropped: ${describeSilence(last)}`;
  return last && FILTER_STATUSES.includes(last.status) ? `gets ${last.status}` : undefined;
}

/** A refusal that depends on the user agent. It holds for every token, since nothing else differs. */
export function refusalByAgent(own: Fetch): string | undefined {
  if (!own.asSelfCheck && !own.asCa) return undefined;
  if ([own, own.asSelfCheck, own.asCa].every((fetch) => !fetch || refusalOf(fetch))) return undefined;
  for (const [who, fetch] of [
    ["the CA's", own.asCa],
    ["cert-manager's", own.asSelfCheck],
  ] as const) {
    const how = fetch && refusalOf(fetch);
    if (how) return `${how} when it has ${who} user agent`;
  }
  return undefined;
}

/** The status that cert-manager's self check last got in place of 200. */
export function selfCheckStatus({ acme }: HostInfo): number | undefined {
  const status = acme?.challenge?.presented && SELF_CHECK_STATUS.exec(acme.challenge.reason ?? '')?.[1];
  return status ? Number(status) : undefined;
}

/** The 401 or 403 that failed the CA's last validation. A Challenge in progress is a newer attempt. */
export function caRefusalStatus({ acme }: HostInfo): number | undefined {
  const status = acme?.method === 'HTTP-01' && !acme.challenge && CA_REFUSED.exec(acme.caError ?? '')?.[1];
  return status ? Number(status) : undefined;
}

export const isRefusal = (status: number | undefined): boolean => status === 401 || status === 403;
