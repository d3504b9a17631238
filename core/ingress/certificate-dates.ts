// The dates of a host's certificate, as the page, the metrics and the command show them.
import { count, duration } from '../basics/words.ts';
import type { HostInfo } from '../cluster/host-info.ts';
import type { HostObservation } from '../probes/observation.ts';

const DAY_MS = 86_400_000;

export interface CertificateDates {
  notBefore: number;
  notAfter: number;
  /** Known only for the one that cert-manager issued last. */
  renewalTime?: number;
}

/** Of the issued one and those that are served for the host, the one that ends first. */
export function soonestCertificate(host: HostInfo, seen: HostObservation | undefined): CertificateDates | undefined {
  const served = (seen?.https ?? []).flatMap(({ tls }) => (tls?.certificate?.coversName ? [tls.certificate] : []));
  const all: Partial<CertificateDates>[] = [...(host.certificate ? [host.certificate] : []), ...served];
  return all
    .flatMap(({ notBefore, notAfter, renewalTime }) =>
      notBefore === undefined || notAfter === undefined ? [] : [{ notBefore, notAfter, renewalTime }],
    )
    .sort((a, b) => a.notAfter - b.notAfter)[0];
}

/** "expires in 12 days", or "expired 3 h ago". */
export function endWords(notAfter: number, now: number): string {
  const ms = Math.abs(notAfter - now);
  const span = ms < 2 * DAY_MS ? duration(ms) : count(Math.floor(ms / DAY_MS), 'day');
  return notAfter < now ? `expired ${span} ago` : `expires in ${span}`;
}
