// Certificates from a private CA that nobody trusts.
import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;
/** A certificate's dates have no fractions of a second. */
const START = Math.floor(Date.now() / 1000) * 1000;

export interface Leaf {
  name: string;
  /** By default the name is its common name. */
  subject?: string;
  notBefore: number;
  notAfter: number;
}

/** In days from the start of this process. */
export function validity(from: number, until: number): Pick<Leaf, 'notBefore' | 'notAfter'> {
  return { notBefore: START + from * DAY_MS, notAfter: START + until * DAY_MS };
}

/** What ingress-nginx serves for a host that has none of its own. */
export const DEFAULT_LEAF: Leaf = {
  name: 'ingress.local',
  subject: 'O=Acme Co, CN=Kubernetes Ingress Controller Fake Certificate',
  ...validity(-1, 364),
};

export async function mint({ name, subject = `CN=${name}`, notBefore, notAfter }: Leaf): Promise<SecureContext> {
  const generate = () => webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [own, authority] = await Promise.all([generate(), generate()]);
  const certificate = await X509CertificateGenerator.create({
    subject,
    issuer: 'CN=Corp CA',
    notBefore: new Date(notBefore),
    notAfter: new Date(notAfter),
    signingAlgorithm: ALGORITHM,
    publicKey: own.publicKey,
    signingKey: authority.privateKey,
    extensions: [new SubjectAlternativeNameExtension([{ type: 'dns', value: name }])],
  });
  const key = KeyObject.from(own.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return createSecureContext({ cert: certificate.toString('pem'), key });
}
