import type { CertificateInfo } from '../../../core/cluster/certificate-info.ts';
import type { Dns01Solver } from '../../../core/cluster/dns01-info.ts';
import type { AcmeInfo } from '../../../core/cluster/host-info.ts';
import { describe, timeOf } from '../objects/wire.ts';
import { type IssuerChoice, type IssuerRef, issuerChoice, type NamedIssuer, namedIssuer } from './annotations.ts';
import { type SolverSpec, slimDns01Solver } from './dns01.ts';
import {
  type Condition,
  type Custom,
  conditionOf,
  cutObject,
  hostName,
  hostNames,
  lastWrite,
  type ObjectRecord,
  textOf,
} from './objects.ts';

const ACME_VERSION = 'acme.cert-manager.io/v1';
const FAILED_STATES = new Set(['invalid', 'expired', 'errored']);
/** A CA may date a certificate an hour before it issues it. */
const MOST_BACKDATING_MS = 65 * 60_000;

type Names = { commonName?: string; dnsNames?: string[] };
type Outcome = 'open' | 'valid' | 'failed';

type Certificate = Custom<
  Names & { secretName?: string; issuerRef?: IssuerRef },
  {
    conditions?: Condition[];
    notBefore?: string;
    notAfter?: string;
    renewalTime?: string;
    lastFailureTime?: string;
    revision?: number;
    failedIssuanceAttempts?: number;
  }
>;
type Request = Custom<unknown, { conditions?: Condition[] }>;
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
    solver?: SolverSpec;
  },
  { state?: string; reason?: string; presented?: boolean; presentedAt?: string }
>;

export interface CertificateRecord extends ObjectRecord {
  names: string[];
  secretName: string;
  /** Unset for an external issuer. */
  choice?: IssuerChoice;
  ready: boolean;
  /** It has had a certificate since this time or later. 0 for never. */
  issuedAt: number;
  issuer: NamedIssuer;
  status: Pick<
    CertificateInfo,
    | 'notBefore'
    | 'notAfter'
    | 'renewalTime'
    | 'issuedAt'
    | 'revision'
    | 'failedAttempts'
    | 'lastFailureAt'
    | 'ready'
    | 'issuing'
  >;
}

/** A CertificateRequest, an Order or a Challenge. */
export interface Attempt extends ObjectRecord {
  outcome: Outcome;
  reason?: string;
  /** The uid of the object that it was made for. */
  owner?: string;
}

export type RequestRecord = Attempt;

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
  presentedAt?: number;
  /** Set for DNS-01. */
  dns01?: Dns01Solver;
}

export function slimCertificate(certificate: Certificate): CertificateRecord | undefined {
  const { metadata, spec } = certificate;
  const record = cutObject(certificate, 'Certificate', 'cert-manager.io/v1');
  const state = statusOf(certificate);
  return (
    record && {
      ...record,
      names: namesOf(spec),
      secretName: textOf(spec?.secretName) ?? '',
      choice: issuerChoice(spec?.issuerRef, metadata),
      ready: state.ready?.holds === true,
      issuedAt: state.issuedAt ?? 0,
      issuer: namedIssuer(spec?.issuerRef),
      status: state,
    }
  );
}

function statusOf({ metadata, status }: Certificate): CertificateRecord['status'] {
  const ready = conditionOf(status?.conditions, 'Ready');
  const notBefore = timeOf(status?.notBefore) || undefined;
  // A renewal changes no condition that stays, so only the status's last write tells when it came.
  const writtenAt = lastWrite(metadata, 'status');
  const isSettled = ready?.holds && !conditionOf(status?.conditions, 'Issuing');
  const arrivedAt = isSettled && notBefore && writtenAt - notBefore < MOST_BACKDATING_MS ? writtenAt : 0;
  const countOf = (value: unknown): number | undefined => (Number.isInteger(value) ? Number(value) : undefined);
  return {
    notBefore,
    notAfter: timeOf(status?.notAfter) || undefined,
    renewalTime: timeOf(status?.renewalTime) || undefined,
    issuedAt: Math.max(notBefore ?? 0, arrivedAt, (ready?.holds && ready.since) || 0) || undefined,
    revision: countOf(status?.revision),
    failedAttempts: countOf(status?.failedIssuanceAttempts) ?? 0,
    lastFailureAt: timeOf(status?.lastFailureTime) || undefined,
    ready,
    issuing: conditionOf(status?.conditions, 'Issuing'),
  };
}

/** Its spec, which holds the signing request, and the certificate in its status are dropped. */
export function slimRequest(request: Request): RequestRecord | undefined {
  const record = cutObject(request, 'CertificateRequest', 'cert-manager.io/v1');
  const owner = ownerOf(request, 'Certificate');
  if (!record || !owner) return undefined;
  const [ready, denied, invalid, approved] = ['Ready', 'Denied', 'InvalidRequest', 'Approved'].map((type) =>
    conditionOf(request.status?.conditions, type),
  );
  if (ready?.holds) return { ...record, owner, outcome: 'valid' };
  const refusal = [denied, invalid].find((it) => it?.holds);
  const outcome = refusal || /^(Failed|Denied)\b/.test(ready?.text ?? '') ? 'failed' : 'open';
  const silence = approved ? 'It is approved, and no issuer has taken it up.' : 'Nothing has approved it.';
  return { ...record, owner, outcome, reason: (refusal ?? ready)?.text || silence };
}

function ownerOf({ metadata }: Custom<unknown, unknown>, kind: string): string | undefined {
  return metadata?.ownerReferences?.find((it) => it.kind === kind)?.uid;
}

export function slimOrder(order: Order): OrderRecord | undefined {
  const attempt = cutAttempt(order, 'Order');
  return attempt && { ...attempt, names: namesOf(order.spec) };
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
    presentedAt: timeOf(status?.presentedAt) || undefined,
    dns01: method === 'DNS-01' ? slimDns01Solver(spec?.solver) : undefined,
  };
}

export function isLiveHttp(challenge: ChallengeRecord): boolean {
  return challenge.method === 'HTTP-01' && challenge.outcome === 'open';
}

function cutAttempt(object: Order | Challenge, kind: string): Attempt | undefined {
  const record = cutObject(object, kind, ACME_VERSION);
  const state = object.status?.state ?? '';
  const outcome = state === 'valid' ? 'valid' : FAILED_STATES.has(state) ? 'failed' : 'open';
  const owner = ownerOf(object, kind === 'Order' ? 'CertificateRequest' : 'Order');
  return (
    record && { ...record, owner, outcome, reason: describe(undefined, textOf(object.status?.reason)) || undefined }
  );
}

/** A common name is often no host at all, such as "my-root-ca". */
function namesOf(spec: Names | undefined): string[] {
  const commonName = textOf(spec?.commonName);
  return hostNames([...(spec?.dnsNames ?? []), commonName?.includes('.') ? commonName : undefined]);
}
