import { renewCommand } from '../../commands/builders.ts';
import { type Chain, failedWith } from '../chain.ts';
import { attemptLines } from '../describe.ts';
import type { Break, Link } from '../link.ts';
import { caRefusalStatus, isRefusal, refusalByAgent, selfCheckStatus } from '../refusals.ts';
import { CHALLENGE_PREFIX } from '../targets.ts';

const WHERE = 'at the ingress and at any proxy in front of it';
const EXEMPT = `Exempt ${CHALLENGE_PREFIX} from authentication, address allow-lists and firewall rules, ${WHERE}.`;

/** cert-manager waits for an hour or more after a failure, whatever has been mended meanwhile. */
function retryOf({ host: { acme } }: Chain): string {
  const certificate = acme?.caError && !acme.challenge ? acme.certificate : undefined;
  return certificate ? ` Then retry at once with: ${renewCommand(certificate)}` : '';
}

/** cert-manager and the CA come from other addresses than ours, so what they met counts even where we pass. */
function reported(chain: Chain): Break | undefined {
  const { host, attempts, seen } = chain;
  const evidence = attempts[0] ? attemptLines(chain, attempts[0]) : [];
  const own = selfCheckStatus(host);
  if (isRefusal(own)) {
    return {
      summary: `The ACME challenge for ${host.name} cannot pass: cert-manager reports that its self check gets ${own}. A filter that goes by address can refuse its pod and admit whydns's.`,
      evidence,
      fix: EXEMPT,
    };
  }
  const theirs = caRefusalStatus(host);
  if (!theirs) return undefined;
  const refusedHere = attempts.some(({ ca }) => ca.result === 'blocked');
  // We met the filter ourselves after the CA did, and now it is gone. Only the failed issuance is left to report.
  const isMended = (seen.refusedAt ?? 0) > (host.certificate?.lastFailureAt ?? 0);
  if (isMended && !refusedHere) return undefined;
  const now = refusedHere
    ? 'and the path is still refused'
    : 'while requests from the cluster are not refused: either a filter goes by address or country, or it has been mended since';
  return {
    summary: `The last ACME challenge for ${host.name} failed because the CA got ${theirs}, ${now}.`,
    evidence,
    fix: EXEMPT + retryOf(chain),
  };
}

export const acmePathBlocked: Link = {
  code: 'acme-path-blocked',
  inspect(chain) {
    const attempt = failedWith(chain, 'blocked');
    if (!attempt) return reported(chain);
    const byAgent = refusalByAgent(attempt.fetch) !== undefined;
    return {
      summary: `The ACME challenge for ${chain.host.name} cannot pass: the request ${attempt.why}.`,
      evidence: attemptLines(chain, attempt),
      fix:
        (byAgent
          ? `Exempt ${CHALLENGE_PREFIX} from the bot filter or WAF rule that matches this user agent, ${WHERE}.`
          : EXEMPT) + retryOf(chain),
    };
  },
};
