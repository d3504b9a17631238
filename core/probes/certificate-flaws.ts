// What a served certificate means to a client.
import { list } from '../basics/words.ts';
import type { ServedCertificate } from './certificate.ts';

export type CertificateFlaw = 'expired' | 'not-yet-valid' | 'wrong-name';

/** OpenSSL's codes for a chain that ends at no CA that it knows. A client with the right CA accepts it. */
const UNKNOWN_CA = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;

export const dateOf = (ms: number | undefined): string =>
  ms === undefined ? 'an unreadable date' : `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** Those that make a client refuse it whichever CAs it trusts. Dates are judged here, as OpenSSL names only one flaw. */
export function flawsOf({ notBefore, notAfter, coversName }: ServedCertificate, now: number): CertificateFlaw[] {
  const flaws: CertificateFlaw[] = [];
  if (notAfter !== undefined && notAfter < now) flaws.push('expired');
  if (notBefore !== undefined && notBefore > now) flaws.push('not-yet-valid');
  if (!coversName) flaws.push('wrong-name');
  return flaws;
}

/** It goes after "a certificate that". */
export function flawWords(flaw: CertificateFlaw, { notBefore, notAfter }: ServedCertificate, host: string): string {
  if (flaw === 'wrong-name') return `is not for ${host}`;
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
