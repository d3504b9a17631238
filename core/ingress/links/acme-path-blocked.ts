import { failedWith } from '../chain.ts';
import { attemptLines } from '../describe.ts';
import type { Link } from '../link.ts';
import { CHALLENGE_PREFIX } from '../targets.ts';

export const acmePathBlocked: Link = {
  code: 'acme-path-blocked',
  inspect(chain) {
    const attempt = failedWith(chain, 'blocked');
    return (
      attempt && {
        summary: `The ACME challenge for ${chain.host.name} cannot pass: the request ${attempt.why}.`,
        evidence: attemptLines(chain, attempt),
        fix: `Exempt ${CHALLENGE_PREFIX} from authentication, address allow-lists and firewall rules, at the ingress and at any proxy in front of it.`,
      }
    );
  },
};
