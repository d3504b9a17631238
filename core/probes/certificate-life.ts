// What a certificate's subject and dates say of where it came from, and of how long it has left.
import type { ServedCertificate } from './certificate.ts';

const DAY_MS = 86_400_000;
/** Whatever renews by itself does so with a third of the lifetime left, or a month before the end. */
const LAST_SHARE = 1 / 6;
const MOST_NOTICE_MS = 21 * DAY_MS;

const DEFAULTS: readonly [subject: RegExp, owner: string][] = [
  [/Kubernetes Ingress Controller Fake Certificate/, 'the ingress controller'],
  [/TRAEFIK DEFAULT CERT/, 'Traefik'],
  [/NGINXIngressController/, 'the NGINX Ingress Controller'],
  [/\bO=Kong\b/, 'Kong'],
];

export interface Validity {
  notBefore?: number;
  notAfter?: number;
}

/** The controller that falls back to this certificate, if it is known as one's default. */
export function defaultCertificateOf({ subject, coversName }: ServedCertificate): string | undefined {
  return coversName ? undefined : DEFAULTS.find(([pattern]) => pattern.test(subject))?.[1];
}

export function lifetimeOf({ notBefore, notAfter }: Validity): number | undefined {
  return notBefore === undefined || notAfter === undefined ? undefined : notAfter - notBefore;
}

/** Anything that renews it would have done so by now. */
export function isNearItsEnd(validity: Validity, now: number): boolean {
  const lifetime = lifetimeOf(validity);
  return lifetime !== undefined && (validity.notAfter ?? 0) - now < Math.min(lifetime * LAST_SHARE, MOST_NOTICE_MS);
}
