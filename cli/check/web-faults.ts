// What is wrong with a site, as far as its answers show with no cluster to compare them with.
import { list } from '../../core/basics/words.ts';
import { endWords } from '../../core/ingress/certificate-dates.ts';
import type { ServedCertificate } from '../../core/probes/certificate.ts';
import {
  type CertificateFlaw,
  certificateLines,
  flawsOf,
  flawWords,
  TRUST_FIXES,
} from '../../core/probes/certificate-flaws.ts';
import { defaultCertificateOf, isNearItsEnd } from '../../core/probes/certificate-life.ts';
import type { NameFault } from './additions.ts';
import type { Visit } from './visits.ts';

export interface Served {
  address: string;
  certificate: ServedCertificate;
}

const FIXES: Record<CertificateFlaw | 'default', string> = {
  ...TRUST_FIXES,
  expired: 'Renew the certificate. If a new one was already issued, have the server load it.',
  'not-yet-valid': "Check this machine's clock, and then that of the CA.",
  'wrong-name': 'Add the name to the certificate, or point the record at the server that has its certificate.',
  default:
    "List the name under the Ingress's tls hosts, and check that the Secret named there exists in the Ingress's own namespace.",
};

const askCluster = (name: string): string => `If a cluster serves it, "whydns sweep --name ${name}" says why.`;

export function servedIn(visits: Visit[]): Served[] {
  return visits.flatMap(({ address, outcome }) => {
    const certificate = outcome?.more?.tls?.certificate;
    return certificate ? [{ address, certificate }] : [];
  });
}

/** The addresses that serve the same certificate as this one, and its evidence. */
function sharing({ certificate }: Served, all: Served[]): { at: string; evidence: string[] } {
  const lines = certificateLines(certificate);
  const isSame = (other: Served): boolean => certificateLines(other.certificate).join() === lines.join();
  const others = list(all.filter((each) => !isSame(each)).map(({ address }) => address));
  return {
    at: list(all.filter(isSame).map(({ address }) => address)),
    evidence: others ? [...lines, `another certificate is served at ${others}`] : lines,
  };
}

function servedWrong(name: string, all: Served[], now: number): NameFault | undefined {
  const wrong = all.find(({ certificate }) => flawsOf(certificate, now).length > 0);
  if (!wrong) return undefined;
  const { certificate } = wrong;
  const flaws = flawsOf(certificate, now);
  const controller = defaultCertificateOf(certificate);
  const what = controller
    ? `the default certificate of ${controller}, and not its own`
    : `a certificate that ${list(flaws.map((flaw) => flawWords(flaw, certificate, name)))}`;
  const { at, evidence } = sharing(wrong, all);
  return {
    code: 'certificate-served-wrong',
    summary: `At ${at}, ${name} serves ${what}.`,
    evidence: [...evidence, `this machine's clock says ${new Date(now).toISOString()}`],
    fix: [...(controller ? [FIXES.default] : flaws.map((flaw) => FIXES[flaw])), askCluster(name)].join(' '),
  };
}

function expiring(name: string, all: Served[], now: number): NameFault | undefined {
  const ending = all.find(({ certificate }) => isNearItsEnd(certificate, now));
  if (!ending) return undefined;
  const { at, evidence } = sharing(ending, all);
  return {
    code: 'certificate-expiring',
    summary: `At ${at}, the certificate of ${name} ${endWords(ending.certificate.notAfter ?? now, now)}. So little of its lifetime is left that it should have been renewed.`,
    evidence,
    fix: `${FIXES.expired} ${askCluster(name)}`,
  };
}

function backendDown(name: string, visits: Visit[]): NameFault | undefined {
  const failing = visits.filter(({ backendFails }) => backendFails);
  if (failing.length === 0) return undefined;
  const statusOf = ({ outcome }: Visit): string | undefined => outcome?.more?.http?.status?.toString();
  return {
    code: 'ingress-backend-down',
    summary: `At ${list(failing.map(({ address }) => address))}, ${name} answers ${list(failing.map(statusOf))}, as a proxy does when the server behind it fails.`,
    evidence: visits
      .filter(statusOf)
      .map((each) => `GET ${each.url} at ${each.address}: ${statusOf(each)}${each.backendFails ? ', twice' : ''}`),
    fix: `Check the server behind the proxy. ${askCluster(name)}`,
  };
}

/** The first in the order of a host's chain. */
export function webFaultOf(name: string, visits: Visit[], now: number): NameFault | undefined {
  const served = servedIn(visits);
  return servedWrong(name, served, now) ?? expiring(name, served, now) ?? backendDown(name, visits);
}
