// How far the issuance of a host's certificate has come.
import type { CertificateInfo } from '../cluster/certificate-info.ts';
import type { Chain } from './chain.ts';

export const YOUNG_ISSUANCE_MS = 10 * 60_000;

/** What cert-manager and external issuers write on a request whose issuer they cannot use. */
const ISSUER_COMPLAINT =
  /Referenced "?\w*issuer"? (not found|does not have a Ready)|issuer\b.{0,80}\b(not found|is not ready)/i;

export function issuerComplaintOf({ steps }: CertificateInfo): string | undefined {
  const request = steps.find(({ kind }) => kind === 'CertificateRequest');
  return request?.reason && ISSUER_COMPLAINT.test(request.reason) ? request.reason : undefined;
}

function startOf({ host: { certificate, acme } }: Chain): number | undefined {
  if (!certificate) return acme?.challengedAt;
  const { issuing, issuer, steps, ready, createdAt } = certificate;
  if (issuing?.holds === false || steps.some(({ outcome }) => outcome === 'failed')) return undefined;
  // A request that waited for its issuer begins anew once that is mended.
  if (issuer.state === 'ready' && issuerComplaintOf(certificate)) return issuer.changedAt;
  return issuing?.since ?? acme?.challengedAt ?? (ready?.holds ? undefined : (ready?.since ?? createdAt));
}

/** An issuance is under way, has not failed, and is under ten minutes old. Much looks broken meanwhile. */
export function isIssuanceYoung(chain: Chain): boolean {
  const start = startOf(chain);
  return start !== undefined && chain.at - start < YOUNG_ISSUANCE_MS;
}
