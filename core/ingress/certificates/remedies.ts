// What to do about the reason that an issuance gives for failing.

import type { CertificateInfo } from '../../cluster/certificate-info.ts';
import { renewCommand } from '../../commands/builders.ts';
import { dateOf } from '../../probes/certificate-flaws.ts';
import { describeIssuerCommand } from './words.ts';

const HOUR_MS = 3_600_000;
/** cert-manager waits an hour after a failure, and twice as long after each further one. */
const MOST_BACKOFF_HOURS = 32;
const RATE_LIMITED = /rateLimited|\b429\b|rate.?limit|too many (certificates|new orders|failed auth|requests)/i;
const RETRY_AFTER = /retry after (\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)/i;

const REMEDIES: readonly [reason: RegExp, fix: string][] = [
  [
    /^Nothing has approved/,
    "Check that cert-manager's approver, or approver-policy, is running and may approve requests to this issuer.",
  ],
  [
    /no issuer has taken it up/,
    "Check that the issuer's controller is running, and that the Certificate's issuerRef has the right group and kind.",
  ],
  [
    /\bDenied\b|denied by an approv/,
    'An approver denied the request. Change the Certificate, or the policy that denied it.',
  ],
  [
    /no configured challenge solvers|valid solver configuration/i,
    "Give the issuer a solver whose selector matches each of the Certificate's names. A wildcard needs DNS-01.",
  ],
  [
    /acme:error:caa|\bCAA\b/,
    "Let the domain's CAA records allow this CA, and make its name servers answer CAA queries.",
  ],
  [
    /acme:error:(rejectedIdentifier|malformed|badCSR)/,
    'The CA refuses what is asked for. Correct the names or the key settings in the Certificate.',
  ],
  [
    /acme:error:(accountDoesNotExist|externalAccountRequired)/,
    "The CA does not accept the issuer's account. Check its key and its external account binding.",
  ],
  [
    /acme:error:(connection|dns|unauthorized|tls|incorrectResponse)/,
    'The CA looks from outside, and whydns from inside. Repeat its request from outside, and check the firewall, any CDN and the public DNS records, AAAA included.',
  ],
  [
    /IncorrectIssuer|IncorrectCertificate|DuplicateSecretName/,
    'Another Certificate may write the same Secret. If so, give each its own secretName, or list all the names in one and delete the other.',
  ],
];

/** A sentence, where any of the reasons is a rate limit. */
export function rateLimitOf(reasons: string[], now: number): string | undefined {
  const limits = reasons.filter((reason) => RATE_LIMITED.test(reason));
  if (limits.length === 0) return undefined;
  const [, day, time] = RETRY_AFTER.exec(limits.join(' ')) ?? [];
  const end = Date.parse(`${day}T${time}Z`);
  if (Number.isNaN(end)) return 'That is a rate limit, and the CA did not say when it ends.';
  return `That is a rate limit, which ${end < now ? 'ended' : 'ends'} on ${dateOf(end)}.`;
}

function retryOf({ lastFailureAt, failedAttempts, issuing, namespace, name }: CertificateInfo): string {
  if (lastFailureAt === undefined || issuing?.holds) return '';
  const hours = Math.min(2 ** Math.max(0, failedAttempts - 1), MOST_BACKOFF_HOURS);
  return ` cert-manager tries again at about ${dateOf(lastFailureAt + hours * HOUR_MS)}. To try sooner, run: ${renewCommand({ namespace, name })}`;
}

export function remedyFor(reasons: string[], certificate: CertificateInfo | undefined): string {
  const retry = certificate ? retryOf(certificate) : '';
  if (reasons.some((reason) => RATE_LIMITED.test(reason)))
    return `Wait for the limit to end, or use another CA meanwhile. Find what used it up, such as a Secret that is deleted at each deployment.${retry}`;
  const known = REMEDIES.find(([pattern]) => reasons.some((reason) => pattern.test(reason)))?.[1];
  if (known) return known + retry;
  if (!certificate || certificate.steps.length === 0)
    return `Check that cert-manager's controller and webhook are running, and read the controller's log.${retry}`;
  const command = describeIssuerCommand(certificate.issuer, certificate.namespace);
  return `Mend what that reason names. If it is out of date, check that cert-manager is running. For the issuer's settings, run "${command}".${retry}`;
}
