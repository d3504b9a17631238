import 'reflect-metadata';
import { createPrivateKey, KeyObject, X509Certificate as NodeCertificate, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';

/** The name in the server's certificate. Agents compare it and never look it up. */
export const SERVER_NAME = 'whydns-aggregator';

const DAY_MS = 86_400_000;
/** A new CA would cut off every agent until the kubelet delivers it, so it outlives the cluster. */
const AUTHORITY_LIFE_MS = 30 * 365 * DAY_MS;
const SERVER_LIFE_MS = 3 * 365 * DAY_MS;
/** A node with a wrong clock must still report. Certificates start, and are replaced, this much early. */
const CLOCK_MARGIN_MS = 365 * DAY_MS;
/** Shorter than the month in which a tool such as cert-manager renews an operator's CA. */
const AUTHORITY_NOTICE_MS = 21 * DAY_MS;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** A certificate and its private key, as PEM. */
export interface KeyPair {
  certificate: string;
  key: string;
}

export interface ServerCertificate extends KeyPair {
  renewAt: number;
}

export async function createAuthority(now: number = Date.now()): Promise<KeyPair> {
  const keys = await generateKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: 'CN=whydns-ca',
    notBefore: new Date(now - CLOCK_MARGIN_MS),
    notAfter: new Date(now + AUTHORITY_LIFE_MS),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { certificate: `${certificate.toString('pem')}\n`, key: toPem(keys.privateKey) };
}

export async function issueServerCertificate(authority: KeyPair, now: number = Date.now()): Promise<ServerCertificate> {
  const issuer = new x509.X509Certificate(authority.certificate);
  const issuerKey = createPrivateKey(authority.key).export({ type: 'pkcs8', format: 'der' });
  const keys = await generateKeys();
  const certificate = await x509.X509CertificateGenerator.create({
    subject: `CN=${SERVER_NAME}`,
    issuer: issuer.subjectName,
    notBefore: new Date(now - CLOCK_MARGIN_MS),
    notAfter: new Date(now + SERVER_LIFE_MS),
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', issuerKey, ALGORITHM, false, ['sign']),
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: SERVER_NAME }]),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ],
  });
  return {
    certificate: `${certificate.toString('pem')}\n`,
    key: toPem(keys.privateKey),
    renewAt: now + SERVER_LIFE_MS - CLOCK_MARGIN_MS,
  };
}

/** Why a stored CA cannot sign for us, if so. Never quotes the key. */
export function authorityProblem(authority: KeyPair, now: number = Date.now()): string | undefined {
  let certificate: NodeCertificate;
  let key: KeyObject;
  try {
    certificate = new NodeCertificate(authority.certificate);
    key = createPrivateKey(authority.key);
  } catch {
    return 'the certificate or its key is not valid PEM';
  }
  if (!certificate.ca) return 'the certificate is not that of a CA';
  if (key.asymmetricKeyDetails?.namedCurve !== 'prime256v1') return 'the key is not ECDSA P-256';
  if (!certificate.checkPrivateKey(key)) return 'the key does not belong to the certificate';
  if (Date.parse(certificate.validTo) < now) return `the certificate expired on ${certificate.validTo}`;
  return undefined;
}

/** Ours never gets there, but an operator's may. Open streams outlive it, so nothing else would show it in time. */
export function authorityWarning({ certificate }: KeyPair, now: number): string | undefined {
  const end = new Date(new NodeCertificate(certificate).validTo);
  if (end.getTime() - now > AUTHORITY_NOTICE_MS) return undefined;
  return `the CA ends on ${end.toISOString()}, and no agent can connect after that: renew ca.crt in its Secret`;
}

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

function toPem(key: webcrypto.CryptoKey): string {
  return KeyObject.from(key).export({ type: 'pkcs8', format: 'pem' }).toString();
}
