// The certificates that get series of their own.
import type { HostInfo } from '../../core/cluster/host-info.ts';
import { type CertificateDates, soonestCertificate } from '../../core/ingress/certificate-dates.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { HostObservation } from '../../core/probes/observation.ts';
import { muteOf } from '../../core/report/mutes.ts';

export const MAX_CERTIFICATES = 200;

export interface CertificateEnd extends CertificateDates {
  host: HostInfo;
}

/** Those nearest their end, as a share of their lifetime, come first. A muted host is left out, so that it raises no alert. */
export function certificateEnds({ snapshot }: Assessment): CertificateEnd[] {
  const { inventory, settings, index, now } = snapshot;
  const seen = new Map<string, HostObservation | undefined>();
  for (const { probe, samples } of index.planned('host'))
    if (probe.kind === 'host') seen.set(probe.host.name, samples.at(-1)?.host);
  const isMuted = ({ name, namespace }: HostInfo): boolean =>
    muteOf({ code: 'certificate-expiring', severity: 'warning', names: [name], tenant: { namespace } }, snapshot) !==
    undefined;
  // Long-expired ones must not crowd out those that can still be saved.
  const distance = ({ notBefore, notAfter }: CertificateDates): number =>
    Math.abs(notAfter - now) / Math.max(1, notAfter - notBefore);
  return inventory.hosts
    .flatMap((host) => {
      const dates = soonestCertificate(host, seen.get(host.name));
      return dates && !settings.excludedNamespaces.includes(host.namespace) && !isMuted(host) ? { ...dates, host } : [];
    })
    .sort((a, b) => distance(a) - distance(b));
}
