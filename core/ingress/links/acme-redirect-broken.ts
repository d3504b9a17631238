import { failedWith, solverIsDown } from '../chain.ts';
import { attemptLines } from '../describe.ts';
import type { Link } from '../link.ts';
import { CHALLENGE_PREFIX, usesHttp01 } from '../targets.ts';

const ONE_PLACE =
  'Redirect in one place only. A proxy that ends TLS must send X-Forwarded-Proto, and the ingress must trust it.';

export const acmeRedirectBroken: Link = {
  code: 'acme-redirect-broken',
  inspect(chain) {
    // With no solver behind it, even a sound redirect ends without the key.
    const attempt = failedWith(chain, 'loop') ?? (solverIsDown(chain) ? undefined : failedWith(chain, 'redirect'));
    if (!attempt) return undefined;
    if (!usesHttp01(chain.host))
      return {
        summary: `A request for ${chain.host.name} ${attempt.why}.`,
        evidence: attemptLines(chain, attempt),
        fix: ONE_PLACE,
      };
    const exempt = `Exempt ${CHALLENGE_PREFIX} from the redirect, and pass it to the ingress over plain HTTP.`;
    return {
      summary: `The ACME challenge for ${chain.host.name} cannot pass: the request ${attempt.why}.`,
      evidence: attemptLines(chain, attempt),
      fix:
        attempt.verdict.result === 'loop'
          ? `${ONE_PLACE} ${exempt}`
          : `${exempt} Or keep the path in the redirect, and route it to the solver at the far end.`,
    };
  },
};
