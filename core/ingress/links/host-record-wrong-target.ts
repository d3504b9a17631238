import { addressType } from '../../basics/names.ts';
import { list } from '../../basics/words.ts';
import { type Attempt, type Chain, fails, ownAddressThatPasses, passes, solverIsDown } from '../chain.ts';
import { attemptLines, lookupLines, sourceOf } from '../describe.ts';
import type { Link } from '../link.ts';
import { looksLikeMissingHairpin } from '../reach.ts';

function isStray(chain: Chain, attempt: Attempt): boolean {
  const { address } = attempt.fetch;
  const published = chain.outside?.addresses.includes(address) ?? chain.seen.pod?.name === chain.host.name;
  if (!published || !fails(attempt) || chain.seen.ownAddresses.includes(address)) return false;
  if (chain.attempts.some(passes)) return true;
  // A proxy that redirects or blocks is meant to be there, and has a cause of its own.
  const { result } = attempt.verdict;
  return result === 'unreachable'
    ? !looksLikeMissingHairpin(chain, attempt)
    : result === 'unrouted' && !solverIsDown(chain);
}

export const hostRecordWrongTarget: Link = {
  code: 'host-record-wrong-target',
  inspect(chain) {
    const own = ownAddressThatPasses(chain);
    const stray = chain.attempts.filter((attempt) => isStray(chain, attempt));
    const [first] = stray;
    if (!own || !first) return undefined;
    const addresses = list(stray.map(({ fetch }) => fetch.address));
    return {
      sharedPart: `${addresses} ${own}`,
      summary: `The ${addressType(first.fetch.address)} record of ${chain.host.name} points at ${addresses}, which does not serve it, while ${own}, the address of ${sourceOf(chain)}, does.`,
      evidence: [...lookupLines(chain), ...attemptLines(chain, first)],
      fix: `Point the record at ${own}, and remove ${addresses}. If that is a proxy or NAT that belongs there, make it pass this host on to ${own}.`,
    };
  },
};
