import { X509Certificate } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';

/**
 * Takes the place of Node's `checkServerIdentity`. Some releases of that, 24.17 among them, take an IPv6 address
 * for a name and so reject every certificate. OpenSSL compares the address instead.
 */
export function checkIdentity(host: string, certificate: PeerCertificate): Error | undefined {
  if (!isIPv6(host)) return checkServerIdentity(host, certificate);
  const [address = host] = host.split('%');
  if (new X509Certificate(certificate.raw).checkIP(address)) return undefined;
  const message = `the certificate is not for ${address}, but for ${certificate.subjectaltname ?? 'no address'}`;
  return Object.assign(new Error(message), { code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
}
