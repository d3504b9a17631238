import type { CertificateInfo } from '../../cluster/certificate-info.ts';
import { isFromHere } from '../../cluster/origin.ts';
import { renewCommand } from '../../commands/builders.ts';
import { certificateLines, dateOf } from '../../probes/certificate-flaws.ts';
import { isNearItsEnd, lifetimeOf } from '../../probes/certificate-life.ts';
import { expectedCertificate, secretNamespaceOf, visitsThatMatter } from '../certificates/served.ts';
import { endWords, issuanceLines, span } from '../certificates/words.ts';
import type { Chain } from '../chain.ts';
import { nameObject } from '../describe.ts';
import { isIssuanceYoung, YOUNG_ISSUANCE_MS } from '../issuance.ts';
import type { Break, Link } from '../link.ts';

/** Of the time from renewal to expiry. For a certificate of 90 days, that is one day. */
const LATE_SHARE = 1 / 30;

function overdue(chain: Chain, certificate: CertificateInfo): Break | undefined {
  const { host, at } = chain;
  const { notAfter, namespace, name } = certificate;
  if (notAfter === undefined || isIssuanceYoung(chain)) return undefined;
  const due = certificate.renewalTime ?? notAfter - (lifetimeOf(certificate) ?? 0) / 3;
  const window = notAfter - due;
  if (at - due <= Math.min(Math.max(YOUNG_ISSUANCE_MS, window * LATE_SHARE), window / 2)) return undefined;
  return {
    sameFault: certificate.uid,
    sharedPart: 'overdue',
    summary: `The certificate for ${host.name} ${endWords(notAfter, at)}. ${nameObject(certificate)} was due for renewal ${span(at - due)} ago, and none has begun.`,
    evidence: [...issuanceLines(certificate), `its renewal time was ${dateOf(due)}`],
    fix: `Check that cert-manager's controller is running, and read its log. Then run: ${renewCommand({ namespace, name })}`,
  };
}

function unkept(chain: Chain): Break | undefined {
  const { host, at } = chain;
  for (const { address, tls } of visitsThatMatter(chain)) {
    const served = tls?.certificate;
    if (!served?.coversName || served.notAfter === undefined || !isNearItsEnd(served, at)) continue;
    const source = host.sources.find(({ tlsSecret }) => tlsSecret);
    const secret = source && `${secretNamespaceOf(source)}/${source.tlsSecret}`;
    return {
      sameFault: `${host.namespace} ${served.issuer} ${served.serial}`,
      sharedPart: `${served.issuer} ${served.serial}`,
      summary: `The certificate that ${host.name} serves ${endWords(served.notAfter, at)}, and nothing seems to renew it.`,
      evidence: [
        `at ${address}: ${certificateLines(served).join('; ')}`,
        `whydns knows of no Certificate ${secret ? `that writes the Secret ${secret}` : 'for it'}`,
      ],
      fix: secret
        ? `Put a new certificate in the Secret ${secret}, or have cert-manager keep it.`
        : 'Renew it where TLS ends: at the controller, the load balancer or the CDN.',
    };
  }
  return undefined;
}

export const certificateExpiring: Link = {
  code: 'certificate-expiring',
  needsNoLookup: true,
  inspect(chain) {
    const { host, probe } = chain;
    if (isFromHere(probe)) return undefined;
    const late = host.certificate && overdue(chain, host.certificate);
    return late ?? (expectedCertificate(host) || isIssuanceYoung(chain) ? undefined : unkept(chain));
  },
};
