// An ingress host, gathered from every object that names it.

import { memoized } from '../basics/collections.ts';
import type { CertificateInfo, UnmetWish } from './certificate-info.ts';
import type { Dns01Challenge } from './dns01-info.ts';
import type { HostRouting } from './host-routing.ts';
import type { ObjectRef } from './object-ref.ts';

export type { ObjectRef };

/** An Ingress, HTTPRoute, Gateway or Route that serves the host. */
export interface HostSource extends ObjectRef, HostRouting {
  /** From its status, or its Gateway's: IP addresses or names. */
  addresses: string[];
  /** external-dns's target annotation, which takes their place in DNS. */
  targets: string[];
  tlsSecret?: string;
  /** Where that Secret is sought, if not beside the source: with its Gateway, or where the listener says. */
  tlsNamespace?: string;
  /** Unset where it asks for no TLS for the host. With `passthrough`, the backend presents the certificate. */
  tls?: 'terminated' | 'passthrough';
  /** The controller's own words, newest first: Warning Events and false conditions, at most three. */
  warnings: string[];
  /** From the annotations whydns/mute and whydns/mute-until. */
  mute?: { reason: string; until?: number };
}

export interface ChallengeInfo extends ObjectRef {
  token: string;
  key: string;
  presented: boolean;
  /** Its status.reason, often the self check's last error. */
  reason?: string;
  /** Unset where no solver Service of its own can be found. */
  solver?: { service: string; readyEndpoints: number };
}

/** How the host gets its certificate, where cert-manager is asked for one from an ACME or an unknown issuer. */
export interface AcmeInfo {
  /** The issuer's directory URL, or a Challenge's own URL. Unset where neither can be found. */
  server?: string;
  /** Unset where the issuer cannot be found. */
  method?: 'HTTP-01' | 'DNS-01';
  certificate?: ObjectRef & { secretName: string; ready: boolean };
  /** An HTTP-01 Challenge that is not in a final state. */
  challenge?: ChallengeInfo;
  /** The DNS-01 Challenge that its certificate waits for, or else the last that failed. */
  dns01?: Dns01Challenge;
  /** What the CA said of the last Challenge or Order that failed, while no certificate has come since. */
  caError?: string;
  /** When its newest unfinished Challenge was made, by either method. */
  challengedAt?: number;
}

export interface HostInfo {
  /** A valid name, or `*.` before one. */
  name: string;
  /** That of its Challenge, or else of its first source. Empty for a name that is in no object. */
  namespace: string;
  /** Empty for a name that only a Certificate or Challenge asks for. At most eight. */
  sources: HostSource[];
  acme?: AcmeInfo;
  /** With any issuer. */
  certificate?: CertificateInfo;
  unmetWish?: UnmetWish;
  /** When a source or Challenge was made, or last changed its hosts or addresses. */
  changedAt: number;
}

/** A wildcard has no name to resolve, and a name that only a Certificate asks for needs a record only for HTTP-01. */
export function isJudgedByObjects({ name, namespace, sources, acme }: HostInfo): boolean {
  return name.startsWith('*.') || (namespace !== '' && sources.length === 0 && acme?.method !== 'HTTP-01');
}

/** A team can mute its own hosts, and nothing else. */
export function annotatedMutes({ sources, namespace }: HostInfo): NonNullable<HostSource['mute']>[] {
  return sources.flatMap((source) => (source.mute && source.namespace === namespace ? [source.mute] : []));
}

export const hostsByName = memoized((hosts: HostInfo[]) => new Map(hosts.map((host) => [host.name, host])));
