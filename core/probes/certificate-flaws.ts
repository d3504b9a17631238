// What a served certificate means to a client.
import { list } from '../basics/words.ts';
import type { ServedCertificate } from './certificate.ts';

export type CertificateFlaw = 'expired' | 'not-yet-valid' | 'wrong-name' | TrustFlaw;
export type TrustFlaw = 'staging' | 'no-intermediate';

/** What the issuers of Let's Encrypt's staging server are called, and were called until 2021. */
const STAGING_ISSUER = /\(STAGING\)|Fake LE Intermediate/;
/** OpenSSL's code for a certificate whose issuer is neither known nor sent. */
const NO_ISSUER = 'UNABLE_TO_VERIFY_LEAF_SIGNATURE';

export const TRUST_FIXES: Record<TrustFlaw, string> = {
  staging:
    'Have it issued by the production server, https://acme-v02.api.letsencrypt.org/directory. The staging server is only for trials.',
  'no-intermediate':
    "Put the CA's intermediate certificates after the host's own, in the Secret's tls.crt or the server's file. A browser may hide this fault, but curl and most programs fail.",
};

/** OpenSSL's codes for a chain that ends at no CA that it knows. A client with the right CA accepts it. */
const UNKNOWN_CA = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;

export const dateOf = (ms: number | undefined): string =>
  ms === undefined ? 'an unreadable date' : `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** An unknown issuer alone is no flaw, as it may be a private CA. A public CA never signs with its root. */
export function trustFlawOf({ issuer, verifyError, fromPublicCa }: ServedCertificate): TrustFlaw | undefined {
  if (verifyError && STAGING_ISSUER.test(issuer)) return 'staging';
  return fromPublicCa && verifyError === NO_ISSUER ? 'no-intermediate' : undefined;
}

/** Those that make an ordinary client refuse it. Dates are judged here, as OpenSSL names only one flaw. */
export function flawsOf(certificate: ServedCertificate, now: number): CertificateFlaw[] {
  const { notBefore, notAfter, coversName } = certificate;
  const flaws: CertificateFlaw[] = [];
  if (notAfter !== undefined && notAfter < now) flaws.push('expired');
  if (notBefore !== undefined && notBefore > now) flaws.push('not-yet-valid');
  if (!coversName) flaws.push('wrong-name');
  const trustFlaw = trustFlawOf(certificate);
  return trustFlaw ? [...flaws, trustFlaw] : flaws;
}

/** It goes after "a certificate that". */
export function flawWords(flaw: CertificateFlaw, { notBefore, notAfter }: ServedCertificate, host: string): string {
  if (flaw === 'wrong-name') return `is not for ${host}`;
  if (flaw === 'staging') return "comes from Let's Encrypt's staging server, which no browser trusts";
  if (flaw === 'no-intermediate') return 'comes without the intermediate certificate of its public CA';
  return flaw === 'expired' ? `expired on ${dateOf(notAfter)}` : `is not valid until ${dateOf(notBefore)}`;
}

/** Why whydns could not verify a certificate that has no flaw of its own. A client with other CAs may well. */
export function trustRemark({ verifyError, issuer }: ServedCertificate): string | undefined {
  if (!verifyError) return undefined;
  if (!UNKNOWN_CA.test(verifyError))
    return `The certificate's chain does not verify for whydns (${verifyError}). Check the intermediate certificates that the server sends.`;
  return `whydns does not know the certificate's issuer, ${issuer || 'which has no name'} (${verifyError}). That is normal for a private CA, which the caller must trust. With a public CA, the server leaves out an intermediate certificate.`;
}

export function certificateLines(certificate: ServedCertificate): string[] {
  const { subject, names, nameCount, issuer, notBefore, notAfter, serial } = certificate;
  const more = nameCount > names.length ? ` (${nameCount} in all)` : '';
  return [
    `subject ${subject || 'empty'}; ${names.length > 0 ? `names ${list(names, 8)}${more}` : 'no alternative names'}`,
    `issuer ${issuer || 'empty'}; serial ${serial}`,
    `valid from ${dateOf(notBefore)} to ${dateOf(notAfter)}`,
  ];
}
