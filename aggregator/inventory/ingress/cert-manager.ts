import type { AcmeInfo } from '../../../core/cluster/host-info.ts';
import { describe, timeOf } from '../objects/wire.ts';
import { type IssuerChoice, type IssuerRef, issuerChoice } from './annotations.ts';
import {
  type Condition,
  type Custom,
  cutObject,
  hostName,
  hostNames,
  type ObjectRecord,
  textOf,
  trueCondition,
} from './objects.ts';

const ACME_VERSION = 'acme.cert-manager.io/v1';
const FAILED_STATES = new Set(['invalid', 'expired', 'errored']);

type Names = { commonName?: string; dnsNames?: string[] };
type Outcome = 'open' | 'valid' | 'failed';

type Certificate = Custom<
  Names & { secretName?: string; issuerRef?: IssuerRef },
  { conditions?: Condition[]; notBefore?: string }
>;
type Order = Custom<Names, { state?: string; reason?: string }>;
type Challenge = Custom<
  {
    type?: string;
    dnsName?: string;
    wildcard?: boolean;
    token?: string;
    key?: string;
    url?: string;
    issuerRef?: IssuerRef;
  },
  { state?: string; reason?: string; presented?: boolean }
>;

export interface CertificateRecord extends ObjectRecord {
  names: string[];
  secretName: string;
  /** Unset for an external issuer. */
  choice?: IssuerChoice;
  ready: boolean;
  /** It has had a certificate since this time or later. 0 for never. */
  issuedAt: number;
}

/** An Order or a Challenge. */
export interface Attempt extends ObjectRecord {
  outcome: Outcome;
  reason?: string;
}

export interface OrderRecord extends Attempt {
  names: string[];
}

export interface ChallengeRecord extends Attempt {
  host: string;
  method: NonNullable<AcmeInfo['method']>;
  issuer?: string;
  url?: string;
  token: string;
  key: string;
  presented: boolean;
}

export function slimCertificate(certificate: Certificate): CertificateRecord | undefined {
  const { metadata, spec, status } = certificate;
  const record = cutObject(certificate, 'Certificate', 'cert-manager.io/v1');
  const ready = trueCondition(status?.conditions, 'Ready');
  return (
    record && {
      ...record,
      names: namesOf(spec),
      secretName: textOf(spec?.secretName) ?? '',
      choice: issuerChoice(spec?.issuerRef, metadata),
      ready: ready !== undefined,
      issuedAt: Math.max(timeOf(status?.notBefore), timeOf(ready?.lastTransitionTime)),
    }
  );
}

/** One that is still open says nothing that its Challenges do not. */
export function slimOrder(order: Order): OrderRecord | undefined {
  const attempt = cutAttempt(order, 'Order');
  return attempt && attempt.outcome !== 'open' ? { ...attempt, names: namesOf(order.spec) } : undefined;
}

export function slimChallenge(challenge: Challenge): ChallengeRecord | undefined {
  const { metadata, spec, status } = challenge;
  const attempt = cutAttempt(challenge, 'Challenge');
  const name = hostName(spec?.dnsName);
  const host = name && spec?.wildcard ? hostName(`*.${name}`) : name;
  const method = spec?.type;
  if (!attempt || !host || (method !== 'HTTP-01' && method !== 'DNS-01')) return undefined;
  return {
    ...attempt,
    writtenAt: attempt.createdAt,
    host,
    method,
    issuer: issuerChoice(spec?.issuerRef, metadata)?.issuer,
    url: textOf(spec?.url),
    token: textOf(spec?.token) ?? '',
    key: textOf(spec?.key) ?? '',
    presented: status?.presented === true,
  };
}

export function isLiveHttp(challenge: ChallengeRecord): boolean {
  return challenge.method === 'HTTP-01' && challenge.outcome === 'open';
}

function cutAttempt(object: Order | Challenge, kind: string): Attempt | undefined {
  const record = cutObject(object, kind, ACME_VERSION);
  const state = object.status?.state ?? '';
  const outcome = state === 'valid' ? 'valid' : FAILED_STATES.has(state) ? 'failed' : 'open';
  return record && { ...record, outcome, reason: describe(undefined, textOf(object.status?.reason)) || undefined };
}

/** A common name is often no host at all, such as "my-root-ca". */
function namesOf(spec: Names | undefined): string[] {
  const commonName = textOf(spec?.commonName);
  return hostNames([...(spec?.dnsNames ?? []), commonName?.includes('.') ? commonName : undefined]);
}
