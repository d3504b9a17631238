import type { Chain } from '../chain.ts';
import { reportOf } from './report.ts';
import { caView, dns01Passes, speaksForZone } from './view.ts';
import { mayBeOnItsWay } from './young.ts';

/** What the replay could not show about a host that has no finding. */
export function dns01Gap(chain: Chain): string | undefined {
  const challenge = chain.host.acme?.dns01;
  const seen = chain.seen.dns01;
  if (!challenge || challenge.failed) return undefined;
  if (!seen) return 'Their agent is too old to look for the TXT record of their DNS-01 challenge.';
  if (dns01Passes(chain)) return undefined;
  if (mayBeOnItsWay(chain) && reportOf(challenge) !== 'nothing') {
    return 'Their DNS-01 challenge is only minutes old, so its TXT record may still be on its way.';
  }
  const { servers, aliases, failure } = caView(chain, seen);
  if (failure && aliases.length > 0) return `The CNAME of their DNS-01 record could not be followed: ${failure}.`;
  return servers.length === 0 || !servers.every(speaksForZone)
    ? "Some of their zone's servers are out of reach, so the TXT record of their DNS-01 challenge was not seen there. cert-manager reports no failed query."
    : undefined;
}
