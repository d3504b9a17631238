import { distinct } from '../../basics/collections.ts';
import type { ServedCertificate } from '../../probes/certificate.ts';
import { certificateLines, flawsOf, flawWords, TRUST_FIXES, trustRemark } from '../../probes/certificate-flaws.ts';
import type { TlsResult } from '../../probes/outcome.ts';
import type { HopJudge, HopVerdict, Path } from '../model/result.ts';
import { TLS_CERTIFICATE_INVALID, TLS_HANDSHAKE_FAILS, URL_SCHEME_WRONG } from './codes.ts';
import { isSecure } from './url.ts';
import { failed, notConnected, notTried, passed, type SeenVisit, schemeFix, undecided, visitOf } from './visit.ts';

/** The alerts of a server that wants a client certificate, which whydns never has. */
export const WANTS_CLIENT_CERTIFICATE = /certificate[ _]required|bad[ _]certificate/i;

const FIXES = {
  ...TRUST_FIXES,
  expired:
    'Renew the certificate, and have the server load the new one. If its Secret is already renewed, restart the server.',
  'not-yet-valid': "Check the clock of the CA that issued it, and the nodes' clocks.",
  'wrong-name':
    "Add that name to the certificate (spec.dnsNames of a cert-manager Certificate), or put one of its names in the caller's URL. An ingress serves its default certificate for a host that no spec.tls entry lists.",
};

function judgeCertificate(path: Path, visit: SeenVisit, certificate: ServedCertificate): HopVerdict {
  const { target, generatedAt } = path.measurement;
  const flaws = flawsOf(certificate, Date.parse(generatedAt));
  const lines = certificateLines(certificate);
  if (flaws.length > 0) {
    return failed('tls', path, visit, {
      code: TLS_CERTIFICATE_INVALID,
      flaw: `serves a certificate that ${flaws.map((flaw) => flawWords(flaw, certificate, target.host)).join(' and ')}`,
      evidence: lines,
      fix: flaws.map((flaw) => FIXES[flaw]).join(' '),
    });
  }
  const notes = distinct([
    trustRemark(certificate),
    certificate.nameCount === 0
      ? 'The certificate has the name only in its subject. Go programs and browsers refuse that.'
      : undefined,
  ]);
  return { ...passed('tls', visit, `the certificate is for ${target.host}, and is in date`, lines), notes };
}

function judgeFailure(path: Path, visit: SeenVisit, { ending, detail = '', portIsPlain }: TlsResult): HopVerdict {
  const evidence = [`TLS handshake for ${path.measurement.target.host}: ${detail}`];
  if (portIsPlain)
    return failed('tls', path, visit, {
      code: URL_SCHEME_WRONG,
      flaw: 'does not speak TLS',
      evidence,
      fix: schemeFix(path, 'http'),
    });
  if (WANTS_CLIENT_CERTIFICATE.test(detail))
    return passed('tls', visit, 'the server speaks TLS, and asks for a client certificate');
  if (detail.includes('NO_APPLICATION_PROTOCOL'))
    return passed('tls', visit, 'the server speaks TLS, but offers no HTTP/1.1');
  const flaw =
    ending === 'timeout'
      ? 'takes the connection, but never finishes the TLS handshake'
      : 'breaks off the TLS handshake';
  const fix =
    ending === 'timeout'
      ? 'See whether the server hangs, and whether a firewall that reads TLS names, or a path that drops large packets, lies in between.'
      : "Read the server's log. Give it a certificate for this name, and let it accept TLS 1.2 or later. A proxy with no backend for the name, or a firewall that reads TLS names, does this too.";
  return failed('tls', path, visit, { code: TLS_HANDSHAKE_FAILS, flaw, evidence, fix });
}

export const tlsHop: HopJudge = (path) => {
  if (!isSecure(path.measurement.target) || path.measurement.protocol !== 'TCP') return undefined;
  const visit = visitOf(path);
  const tls = visit?.tls;
  if (!visit || !tls) return notConnected('tls', visit);
  if (!tls.ending) return undecided('tls', visit, `the handshake gave no result: ${tls.detail}`);
  if (tls.certificate) return judgeCertificate(path, visit, tls.certificate);
  return tls.ending === 'answered'
    ? notTried('tls', 'the server showed no certificate')
    : judgeFailure(path, visit, tls);
};
