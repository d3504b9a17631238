// The end of a name's chain: the certificate that it serves, and whether anything answers behind it.
import { least } from '../../core/basics/collections.ts';
import { flawsOf, trustRemark } from '../../core/probes/certificate-flaws.ts';
import { WANTS_CLIENT_CERTIFICATE } from '../../core/reach/web/tls.ts';
import type { Addition, Gap } from './additions.ts';
import type { NameResult } from './results.ts';
import { HTTPS_PORT, MAX_ADDRESSES_VISITED, type Visit, type Visitor, visitSite } from './visits.ts';
import { servedIn, webFaultOf } from './web-faults.ts';

const gap = (reason: string): Gap => ({ check: 'HTTPS', reason });

const NEEDS_CLUSTER: Gap = {
  check: 'the objects behind a name',
  reason:
    'Its Ingress, issuer, renewal and backends can be seen only in a cluster. Run "whydns sweep --name NAME" there.',
};
const SERVICE_NAME = gap('A name under svc is only looked up. To connect to it, run "whydns reach".');
const SKIPPED = gap(
  `Some addresses were left out. The command tries up to ${MAX_ADDRESSES_VISITED}, none that is loopback or link-local, and none of a family that this machine lacks.`,
);

/** The port is closed, or speaks something else. */
function servesNoHttps({ outcome }: Visit): boolean {
  return outcome?.ending === 'refused' || outcome?.more?.tls?.portIsPlain === true;
}

function whyNotSeen(visit: Visit, port: number): Gap | undefined {
  const { tls, http } = visit.outcome?.more ?? {};
  if (servesNoHttps(visit) || http?.status) return undefined;
  if (WANTS_CLIENT_CERTIFICATE.test(`${tls?.detail} ${http?.detail}`))
    return gap('The server asks for a client certificate, and whydns has none.');
  if (tls?.certificate) return gap('The certificate was read, but the request for / got no answer.');
  if (tls) return gap(`Port ${port} of an address is open, but gave no certificate (${tls.detail || tls.ending}).`);
  return gap(`Port ${port} of an address gave no answer. It may serve no HTTPS, or a firewall may be in the way.`);
}

export async function checkWeb(result: NameResult, visitor: Visitor, port = HTTPS_PORT): Promise<Addition> {
  const { foundAs: name = result.name, addresses } = result;
  // A Service drops what comes to a port that it lacks, and its certificate is seldom for this form of its name.
  if (/\.svc\./.test(name)) return { gaps: [SERVICE_NAME] };
  const visits = await visitSite({ name, port, addresses }, visitor);
  const now = Date.now();
  const secure = visits.filter(({ url }) => url.startsWith('https:'));
  const certificates = servedIn(visits).map(({ certificate }) => certificate);
  const notAfter = least(certificates.flatMap(({ notAfter }) => notAfter ?? []));
  const answers = certificates.length > 0 || visits.some(({ outcome }) => outcome?.more?.http?.status);
  const isClosed = secure.length > 0 && secure.every(servesNoHttps);
  const closed = certificates.length > 0 ? secure.filter(servesNoHttps) : [];
  return {
    fault: webFaultOf(name, visits, now),
    facts: {
      https: certificates.length > 0 ? 'served' : isClosed ? 'not-served' : 'unknown',
      certificateExpiresAt: Number.isFinite(notAfter) ? new Date(notAfter).toISOString() : undefined,
    },
    remarks: [
      ...certificates.map((each) => (flawsOf(each, now).length === 0 ? trustRemark(each) : undefined)),
      ...closed.map(({ address }) => `Its address ${address} serves no HTTPS, while another does.`),
    ],
    gaps: [
      ...secure.map((visit) => whyNotSeen(visit, port)),
      secure.length < addresses.length ? SKIPPED : undefined,
      answers ? NEEDS_CLUSTER : undefined,
    ],
  };
}
