import { isFromHere } from '../../cluster/origin.ts';
import type { Chain } from '../chain.ts';
import { isIssuanceYoung } from '../issuance.ts';
import { isExcused, visitsThatMatter, wantsTls, wrongVisits } from './served.ts';

/** What could not be seen of a host's certificate, for the list of what was not checked. */
export function certificateGapOf(chain: Chain): string | undefined {
  const { host, seen, probe, attempts } = chain;
  if (isFromHere(probe)) return undefined;
  if (host.certificate && isIssuanceYoung(chain))
    return 'Their certificates are being issued. whydns gives that ten minutes.';
  if (attempts.length === 0 || host.sources.length === 0 || !wantsTls(chain)) return undefined;
  if (!seen.https) {
    // Evidence that an earlier version saved has no time either.
    return seen.at === undefined ? undefined : 'Their agents are too old to check the certificates that they serve.';
  }
  if (wrongVisits(chain).some(({ wrong }) => isExcused(chain, wrong)))
    return 'They do not serve their new certificates yet, and it is too early to call that a fault.';
  const isUnseen = visitsThatMatter(chain).some(({ address, tls }) => chain.attemptAt(address) && !tls?.certificate);
  return isUnseen
    ? 'An address of theirs completed no TLS handshake on port 443, so its certificate was not seen.'
    : undefined;
}
