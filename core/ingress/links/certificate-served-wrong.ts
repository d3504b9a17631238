import { list } from '../../basics/words.ts';
import { isFromHere } from '../../cluster/origin.ts';
import { certificateLines, dateOf, flawWords } from '../../probes/certificate-flaws.ts';
import { defaultCertificateOf } from '../../probes/certificate-life.ts';
import type { HttpsVisit } from '../../probes/observation.ts';
import { isExcused, isInUse, visitsThatMatter, type WrongVisit, wrongVisits } from '../certificates/served.ts';
import { whyServed } from '../certificates/why-served.ts';
import { endWords, issuanceLines } from '../certificates/words.ts';
import type { Chain } from '../chain.ts';
import { nameObject } from '../describe.ts';
import type { Link } from '../link.ts';

function noCertificate({ ending, tls }: HttpsVisit): string {
  if (!tls) return ending === 'refused' ? 'port 443 is closed' : 'port 443 does not answer';
  return tls.portIsPlain ? 'port 443 does not speak TLS' : `the handshake fails (${tls.detail ?? tls.ending})`;
}

/** It goes after "serves". */
function whatIsServed({ host, at }: Chain, { visit, wrong }: WrongVisit): string {
  const served = visit.tls?.certificate;
  if (!served || wrong === 'none') return `no certificate, as ${noCertificate(visit)}`;
  if (wrong === 'default') return `the default certificate of ${defaultCertificateOf(served)}`;
  if (wrong === 'wrong-name') return `a certificate for other names (${list(served.names) || served.subject})`;
  if (wrong !== 'older') return `a certificate that ${flawWords(wrong, served, host.name)}`;
  return `an older certificate than the one of ${dateOf(host.certificate?.notBefore)}. The older one ${endWords(served.notAfter ?? at, at)}`;
}

function visitLine(visit: HttpsVisit): string {
  const served = visit.tls?.certificate;
  return `at ${visit.address}: ${served ? certificateLines(served).join('; ') : noCertificate(visit)}`;
}

export const certificateServedWrong: Link = {
  code: 'certificate-served-wrong',
  inspect(chain) {
    const { host, probe } = chain;
    const all = isFromHere(probe) ? [] : wrongVisits(chain).filter(({ wrong }) => !isExcused(chain, wrong));
    // An older certificate still works, so any other flaw goes first.
    const first = all.find(({ wrong }) => wrong !== 'older') ?? all[0];
    if (!first) return undefined;
    const addresses = list(all.filter(({ wrong }) => wrong === first.wrong).map(({ visit }) => visit.address));
    const { why, fix } = whyServed(chain, first);
    const part = `${addresses} ${first.wrong} ${first.visit.tls?.certificate?.serial}`;
    const secrets = host.sources.map(({ namespace, tlsSecret }) => `${namespace}/${tlsSecret}`);
    return {
      sharedPart: `${part} ${isInUse(host)}`,
      sameFault: host.sources.length > 0 ? `${part} ${secrets} ${fix}` : undefined,
      summary: `At ${addresses}, ${host.name} serves ${whatIsServed(chain, first)}.${why ? ` ${why}` : ''}`,
      evidence: [
        ...visitsThatMatter(chain).map(visitLine),
        ...(host.certificate ? issuanceLines(host.certificate) : []),
        ...host.sources.flatMap((source) =>
          source.warnings.map((text) => `the controller on ${nameObject(source)}: ${text}`),
        ),
      ],
      fix,
    };
  },
};
