// What cert-manager's objects say of a host's certificate. Times are in milliseconds since 1970.
import type { ObjectRef } from './object-ref.ts';

export interface ConditionInfo {
  holds: boolean;
  /** Its reason and message, as `Reason: message`. */
  text: string;
  since?: number;
}

export interface IssuerInfo {
  kind: string;
  name: string;
  /** Set for an external issuer, whose object whydns does not read. */
  group?: string;
  /** `unknown` for an external issuer, one with no Ready condition yet, or where issuers cannot be listed. */
  state: 'ready' | 'not-ready' | 'missing' | 'unknown';
  type?: 'acme' | 'ca' | 'vault' | 'selfSigned' | 'venafi';
  /** Why it is not ready. */
  why?: string;
  /** When it was made, or its readiness last changed. */
  changedAt?: number;
  /** For a missing one: issuers of that name that are of the other kind, or in another namespace. At most three. */
  namesakes?: ObjectRef[];
}

/** A CertificateRequest, an Order or a Challenge. */
export interface IssuanceStep extends ObjectRef {
  createdAt: number;
  outcome: 'open' | 'valid' | 'failed';
  /** Its own words, or else those of its latest Warning Event. */
  reason?: string;
  /** The name that a Challenge proves, with `*.` before it for a wildcard. */
  host?: string;
}

export interface CertificateInfo extends ObjectRef {
  secretName: string;
  createdAt: number;
  /** Whether its names cover the host. If not, it was chosen because the host's source uses its Secret. */
  coversHost: boolean;
  /** Of the certificate that was last issued. */
  notBefore?: number;
  notAfter?: number;
  renewalTime?: number;
  /** The latest moment at which that certificate can have reached its Secret. */
  issuedAt?: number;
  revision?: number;
  failedAttempts: number;
  lastFailureAt?: number;
  ready?: ConditionInfo;
  issuing?: ConditionInfo;
  /** Its latest Warning Event since it was last issued. */
  warning?: string;
  issuer: IssuerInfo;
  /** The unfinished issuance from the top down: its request, its Order, and up to eight unfinished Challenges. */
  steps: IssuanceStep[];
}

/** A source's annotation asks cert-manager for a certificate, and no Certificate has been made. */
export interface UnmetWish {
  source: ObjectRef;
  /** Unset for cert-manager's default issuer, which only its flags name. */
  issuer?: IssuerInfo;
  /** No TLS entry has both the host and a Secret, so cert-manager passes the host over. */
  lacksTlsEntry?: boolean;
}
