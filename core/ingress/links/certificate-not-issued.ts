import { distinct } from '../../basics/collections.ts';
import type { CertificateInfo, UnmetWish } from '../../cluster/certificate-info.ts';
import { rateLimitOf, remedyFor } from '../certificates/remedies.ts';
import { visitsThatMatter, wrongVisits } from '../certificates/served.ts';
import { issuanceLines, nameIssuer, presentCertificate, quote, span } from '../certificates/words.ts';
import type { Chain } from '../chain.ts';
import { nameObject } from '../describe.ts';
import { isIssuanceYoung, YOUNG_ISSUANCE_MS } from '../issuance.ts';
import type { Break, Link } from '../link.ts';

/** What cert-manager's annotation controller calls its Warning Events. */
const SHIM_WARNING = /^BadConfig\b/;

const sentences = (...parts: (string | undefined)[]): string => distinct(parts).join(' ');

function hasFailed({ failedAttempts, lastFailureAt, steps }: CertificateInfo): boolean {
  return failedAttempts > 0 || lastFailureAt !== undefined || steps.some(({ outcome }) => outcome === 'failed');
}

function isInTrouble(chain: Chain, certificate: CertificateInfo): boolean {
  const { ready, issuing } = certificate;
  // Each retry is young, and must not hide a Certificate that has been failing for days.
  if (isIssuanceYoung(chain)) return !ready?.holds && certificate.failedAttempts > 0;
  const hasGivenUp = issuing?.holds === false && /^(Failed|Denied|InvalidRequest)\b/.test(issuing.text);
  return !ready?.holds || issuing?.holds === true || hasGivenUp || hasFailed(certificate);
}

/** Deepest first. A failure says more than what waits beside it. */
function reasonsOf({ host }: Chain, { steps, warning, issuing, ready }: CertificateInfo): string[] {
  const upward = steps.toReversed();
  return distinct([
    ...upward.filter(({ outcome }) => outcome === 'failed').map(({ reason }) => reason),
    host.acme?.caError,
    ...upward.map(({ reason }) => reason),
    host.acme?.challenge?.reason,
    warning,
    issuing?.text || undefined,
    (!ready?.holds && ready?.text) || undefined,
  ]);
}

function ofCertificate(chain: Chain, certificate: CertificateInfo): Break {
  const { host, at } = chain;
  const { issuing, ready, createdAt, steps, notAfter } = certificate;
  const reasons = reasonsOf(chain, certificate);
  const [deepest] = reasons;
  const what = notAfter === undefined ? 'issuance' : 'renewal';
  const waited = span(at - (issuing?.since ?? ready?.since ?? createdAt));
  const state = hasFailed(certificate) || issuing?.holds === false ? 'has failed' : `has been stuck for ${waited}`;
  return {
    sameFault: certificate.uid,
    sharedPart: deepest?.replaceAll(host.name, '').replaceAll(certificate.name, '') ?? '',
    waitsFor: distinct(steps.map((step) => step.host)),
    summary: sentences(
      `The ${what} of ${nameObject(certificate)} for ${host.name} ${state}${deepest ? `: ${quote(deepest)}` : ', and cert-manager has written nothing about it'}.`,
      rateLimitOf(reasons, at),
      presentCertificate(certificate, at),
    ),
    evidence: [...issuanceLines(certificate), `its issuer is ${nameIssuer(certificate.issuer, certificate.namespace)}`],
    fix: remedyFor(reasons, certificate),
  };
}

/** An Order or a Challenge tells of trouble that the host's Certificate, if it has one, does not. */
function ofAttempts(chain: Chain): Break | undefined {
  const { host, at } = chain;
  const { caError, challengedAt, challenge } = host.acme ?? {};
  const isYoung = isIssuanceYoung(chain);
  if (caError) {
    return {
      info: isYoung,
      summary: sentences(
        `The CA refused ${isYoung ? 'an earlier' : 'the last'} request for ${host.name}: ${quote(caError)}.`,
        rateLimitOf([caError], at),
        isYoung ? 'Another is under way.' : undefined,
      ),
      evidence: host.certificate ? issuanceLines(host.certificate) : [],
      fix: remedyFor([caError], host.certificate),
    };
  }
  if (host.certificate || challengedAt === undefined || isYoung) return undefined;
  const reason = challenge?.reason;
  return {
    summary: `The Challenge for ${host.name} has been stuck for ${span(at - challengedAt)}${reason ? `: ${quote(reason)}` : ''}.`,
    evidence: ['whydns found no Certificate that it belongs to'],
    fix: remedyFor(distinct([reason]), undefined),
  };
}

/** cert-manager makes the Certificate within a second, but a host that serves a valid one is given its time. */
function ofWish(chain: Chain, { source, issuer, lacksTlsEntry }: UnmetWish): Break | undefined {
  const { host, at } = chain;
  if (host.acme?.challengedAt !== undefined) return undefined;
  const warnings = host.sources.flatMap((each) => each.warnings);
  const complaint = warnings.find((text) => SHIM_WARNING.test(text));
  const served = visitsThatMatter(chain).flatMap(({ tls }) => tls?.certificate ?? []);
  const isServed = served.length > 0 && served.every(({ coversName, notAfter = at }) => coversName && notAfter >= at);
  const servesDefault = wrongVisits(chain).some(({ wrong }) => wrong === 'default');
  const isOverdue = at - host.changedAt >= YOUNG_ISSUANCE_MS;
  if (isServed || !(isOverdue || servesDefault || complaint)) return undefined;
  const why = lacksTlsEntry ? 'no TLS entry names both the host and a Secret' : complaint && quote(complaint);
  return {
    sameFault: source.uid,
    summary: `${nameObject(source)} asks cert-manager for a certificate for ${host.name}, but no Certificate has been made${why ? `: ${why}` : ''}.`,
    evidence: distinct([
      issuer
        ? `its annotation names ${nameIssuer(issuer, source.namespace)}${issuer.state === 'missing' ? ', which does not exist' : ''}`
        : "its annotation asks for cert-manager's default issuer",
      ...warnings.map((text) => `a warning on it: ${text}`),
    ]),
    fix: lacksTlsEntry
      ? `Give it a TLS entry, or a listener, with both ${host.name} and a Secret's name.`
      : `Check that cert-manager's controller and webhook are running, and read the controller's log.${source.kind === 'Ingress' ? (issuer ? '' : ' The annotation kubernetes.io/tls-acme needs its flag --default-issuer-name.') : ' It reads the annotations of Gateways only where its Gateway API support is on.'}`,
  };
}

export const certificateNotIssued: Link = {
  code: 'certificate-not-issued',
  needsNoLookup: true,
  inspect(chain) {
    const { certificate, unmetWish } = chain.host;
    if (certificate && isInTrouble(chain, certificate)) return ofCertificate(chain, certificate);
    return ofAttempts(chain) ?? (unmetWish && ofWish(chain, unmetWish));
  },
};
