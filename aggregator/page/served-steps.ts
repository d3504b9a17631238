// The last two steps of a host's chain: its certificate, and what answers behind the ingress.
import type { CertificateInfo } from '../../core/cluster/certificate-info.ts';
import type { HostInfo } from '../../core/cluster/host-info.ts';
import { backendTroubles } from '../../core/ingress/backend-trouble.ts';
import { endWords } from '../../core/ingress/certificate-dates.ts';
import type { Chain } from '../../core/ingress/chain.ts';
import { nameObject } from '../../core/ingress/describe.ts';
import { answersOf, visitsOf } from '../../core/ingress/pages.ts';
import type { ServedCertificate } from '../../core/probes/certificate.ts';
import { flawsOf, trustFlawOf } from '../../core/probes/certificate-flaws.ts';
import { defaultCertificateOf } from '../../core/probes/certificate-life.ts';
import { okIf, type Seen } from './step.ts';

function issuedLines(certificate: CertificateInfo, now: number): (string | undefined)[] {
  const { ready, issuing, notAfter, issuer } = certificate;
  const state = ready?.holds ? 'ready' : issuing?.holds ? 'being issued' : 'not ready';
  return [
    `${nameObject(certificate)} is ${state}${notAfter === undefined ? '' : `, and ${endWords(notAfter, now)}`}`,
    ready?.holds === false ? ready.text : undefined,
    issuer.state === 'missing' ? `${issuer.kind} ${issuer.name} does not exist` : undefined,
    issuer.state === 'not-ready' ? `${issuer.kind} ${issuer.name} is not ready` : undefined,
  ];
}

function servedWords(certificate: ServedCertificate, now: number): string {
  const { coversName, notAfter } = certificate;
  if (!coversName) return defaultCertificateOf(certificate) ? 'a default certificate' : 'one for other names';
  const trustFlaw = trustFlawOf(certificate);
  if (trustFlaw) return trustFlaw === 'staging' ? 'one from a staging CA' : 'one without its intermediate';
  return notAfter === undefined ? 'one whose end cannot be read' : `one that ${endWords(notAfter, now)}`;
}

export function certificateStep(host: HostInfo, chain: Chain | undefined, now: number): Seen {
  const { certificate, unmetWish, sources } = host;
  const wantsTls = sources.some(({ tls }) => tls);
  const served = (chain?.seen.https ?? []).flatMap(({ address, tls }) =>
    tls?.certificate && (wantsTls || tls.certificate.coversName) ? [{ address, shown: tls.certificate }] : [],
  );
  if (!certificate && !unmetWish && !wantsTls && served.length === 0) return ['none', ['no TLS is asked for']];
  const isIssued = !certificate || certificate.ready?.holds === true;
  const isServed =
    served.length > 0 ? served.every(({ shown }) => flawsOf(shown, now).length === 0) : !!certificate && !wantsTls;
  return [
    okIf(chain !== undefined && isIssued && isServed),
    [
      ...(certificate ? issuedLines(certificate, now) : []),
      ...served.map(({ address, shown }) => `${address} serves ${servedWords(shown, now)}`),
      wantsTls && served.length === 0 ? 'no served certificate was seen' : undefined,
    ],
  ];
}

export function backendStep({ sources }: HostInfo, chain: Chain | undefined): Seen {
  if (sources.length === 0) return ['none', []];
  if (!chain) return ['unknown', []];
  const answers = [...answersOf(chain), ...visitsOf(chain)];
  const troubles = backendTroubles(chain);
  return [
    okIf(answers.length > 0 && troubles.length === 0 && !answers.some(({ fromDefaultBackend }) => fromDefaultBackend)),
    [...troubles.map(({ answer }) => answer), ...answers].flatMap(({ lines }) => lines),
  ];
}
