// The words that the findings about certificates share.

import { distinct } from '../../basics/collections.ts';
import { command } from '../../basics/shell.ts';
import { count } from '../../basics/words.ts';
import type { CertificateInfo, IssuerInfo } from '../../cluster/certificate-info.ts';
import { dateOf } from '../../probes/certificate-flaws.ts';
import { nameObject } from '../describe.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const MAX_QUOTE_CHARACTERS = 300;

export function span(ms: number): string {
  if (ms >= 2 * DAY_MS) return count(Math.round(ms / DAY_MS), 'day');
  return ms >= 2 * HOUR_MS ? count(Math.round(ms / HOUR_MS), 'hour') : count(Math.round(ms / MINUTE_MS), 'minute');
}

/** It goes after "the certificate". */
export function endWords(notAfter: number, now: number): string {
  return notAfter < now
    ? `expired on ${dateOf(notAfter)}`
    : `expires in ${span(notAfter - now)}, on ${dateOf(notAfter)}`;
}

export function presentCertificate({ notAfter }: CertificateInfo, now: number): string {
  return notAfter === undefined ? 'None has been issued yet.' : `The present certificate ${endWords(notAfter, now)}.`;
}

/** For a summary. The evidence has the whole text. */
export function quote(text: string): string {
  return `"${text.length > MAX_QUOTE_CHARACTERS ? `${text.slice(0, MAX_QUOTE_CHARACTERS)}…` : text}"`;
}

export function nameIssuer({ kind, name, group }: IssuerInfo, namespace: string): string {
  if (group) return `${kind}.${group} ${name}`;
  return kind === 'Issuer' ? `Issuer ${namespace}/${name}` : `${kind} ${name}`;
}

export function describeIssuerCommand({ kind, name, group }: IssuerInfo, namespace: string): string {
  const type = (group ? `${kind}.${group}` : kind).toLowerCase();
  return kind === 'ClusterIssuer'
    ? command`kubectl describe ${type} ${name}`
    : command`kubectl -n ${namespace} describe ${type} ${name}`;
}

/** From the Certificate down to its Challenges. */
export function issuanceLines(certificate: CertificateInfo): string[] {
  const { ready, issuing, warning, steps, failedAttempts, notBefore, notAfter, secretName } = certificate;
  const since = (at: number | undefined): string => (at === undefined ? '' : ` since ${dateOf(at)}`);
  return distinct([
    ready
      ? `${nameObject(certificate)} is ${ready.holds ? 'Ready' : `not Ready${since(ready.since)}: ${ready.text}`}`
      : `${nameObject(certificate)} has no Ready condition`,
    notAfter === undefined
      ? undefined
      : `what it last put in the Secret ${secretName} is valid from ${dateOf(notBefore)} to ${dateOf(notAfter)}`,
    issuing && `it is ${issuing.holds ? '' : 'not '}issuing${since(issuing.since)}: ${issuing.text}`,
    failedAttempts > 0 ? `${count(failedAttempts, 'attempt')} in a row failed` : undefined,
    warning && `its latest warning: ${warning}`,
    ...steps.map(
      (step) =>
        `${nameObject(step)}${step.host ? `, for ${step.host},` : ''} ${step.outcome === 'open' ? 'is pending' : step.outcome === 'valid' ? 'is valid' : 'has failed'}${step.reason ? `: ${step.reason}` : ''}`,
    ),
  ]);
}
