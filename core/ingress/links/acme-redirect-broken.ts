import { type Attempt, failedWith, solverIsDown } from '../chain.ts';
import { attemptLines, BACKEND_OVER_TLS } from '../describe.ts';
import type { Link } from '../link.ts';
import { CHALLENGE_PREFIX, usesHttp01 } from '../targets.ts';

const FORWARDED_PROTO = 'A proxy that ends TLS must send X-Forwarded-Proto, and the ingress must trust it.';
const BEHIND_TLS = `Most likely TLS ends at the ingress or before it, and what lies behind gets plain HTTP and redirects that to HTTPS. If that is the application, turn its redirect off. ${BACKEND_OVER_TLS.replace('Have', 'Or have')}`;

/** An HTTPS URL that redirects to itself was taken for a plain one. */
function loopFix({ fetch }: Attempt): string {
  const isToItself = fetch.hops.some(({ url, location }) => url.startsWith('https:') && location === url);
  return isToItself ? `${BEHIND_TLS} ${FORWARDED_PROTO}` : `Redirect in one place only. ${FORWARDED_PROTO}`;
}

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
        fix: loopFix(attempt),
      };
    const exempt = `Exempt ${CHALLENGE_PREFIX} from the redirect, and pass it to the ingress over plain HTTP.`;
    return {
      summary: `The ACME challenge for ${chain.host.name} cannot pass: the request ${attempt.why}.`,
      evidence: attemptLines(chain, attempt),
      fix:
        attempt.verdict.result === 'loop'
          ? `${loopFix(attempt)} ${exempt}`
          : `${exempt} Or keep the path in the redirect, and route it to the solver at the far end.`,
    };
  },
};
