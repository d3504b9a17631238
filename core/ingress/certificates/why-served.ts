// Why an address serves the wrong certificate, as far as the objects show it.

import type { CertificateInfo } from '../../cluster/certificate-info.ts';
import type { HostSource } from '../../cluster/host-info.ts';
import { renewCommand } from '../../commands/builders.ts';
import { TRUST_FIXES, type TrustFlaw } from '../../probes/certificate-flaws.ts';
import type { Chain } from '../chain.ts';
import { nameObject } from '../describe.ts';
import { isInUse, isTheIssued, secretNamespaceOf, type WrongVisit } from './served.ts';
import { nameIssuer } from './words.ts';

export interface Why {
  /** A whole sentence. */
  why?: string;
  fix: string;
}

const RELOAD =
  "Read the controller's log for why it has not loaded the Secret, and restart it if the log shows nothing.";

/** Only a name with four labels or more can lie too deep for its domain's wildcard. */
function wildcardHint(name: string): string {
  const labels = name.split('.');
  const over = (skipped: number): string => `*.${labels.slice(skipped).join('.')}`;
  return labels.length < 4
    ? ''
    : ` A wildcard covers one label only: this host needs ${over(1)}, and ${over(2)} will not do.`;
}

/** The Secret is loaded, and what it holds is at fault. */
function untrusted({ host }: Chain, source: HostSource, flaw: TrustFlaw, { visit }: WrongVisit): Why {
  const { certificate } = host;
  if (flaw === 'staging' && certificate && isTheIssued(visit.tls?.certificate, certificate))
    return {
      why: `${nameObject(certificate)} names ${nameIssuer(certificate.issuer, certificate.namespace)}.`,
      fix: `${TRUST_FIXES.staging} If the issuer already has that server, run: ${renewCommand(certificate)}`,
    };
  return {
    why: source.tlsSecret && `${nameObject(source)} names the Secret ${secretNamespaceOf(source)}/${source.tlsSecret}.`,
    fix: TRUST_FIXES[flaw],
  };
}

function withoutCertificate({ host }: Chain, source: HostSource, { wrong }: WrongVisit): Why {
  if (source.tlsSecret) {
    const secret = `${secretNamespaceOf(source)}/${source.tlsSecret}`;
    const isLoaded = wrong === 'expired' || wrong === 'not-yet-valid';
    return {
      why: `${nameObject(source)} names the Secret ${secret}, and whydns knows of no Certificate that writes it.`,
      fix: isLoaded
        ? `Put a valid certificate in the Secret ${secret}, or have cert-manager keep it.`
        : `Check that the Secret ${secret} exists, and holds a certificate for ${host.name} with its key.${wildcardHint(host.name)} The controller's log says why it was refused.`,
    };
  }
  return {
    why: `${nameObject(source)} names no Secret for it.`,
    fix: `Name a Secret for ${host.name} there, or replace the certificate that the controller or its load balancer has of its own.`,
  };
}

function notInUse({ host }: Chain, source: HostSource, certificate: CertificateInfo, { wrong }: WrongVisit): Why {
  const written = `${nameObject(certificate)} writes the Secret ${certificate.namespace}/${certificate.secretName}`;
  const namespace = secretNamespaceOf(source);
  if (!source.tlsSecret) {
    return {
      why: `${written}, but ${nameObject(source)} names no Secret for ${host.name}.`,
      fix: `Give ${nameObject(source)} a TLS entry for ${host.name} with that Secret, which must be in the namespace ${namespace}.`,
    };
  }
  const why = `${written}, but ${nameObject(source)} takes ${namespace}/${source.tlsSecret}.`;
  if (certificate.namespace === namespace) return { why, fix: 'Make the two name the same Secret.' };
  const isCopy = source.tlsSecret === certificate.secretName && (wrong === 'older' || wrong === 'expired');
  return {
    why: `${why} ${isCopy ? 'That seems to be a copy which was not renewed.' : 'A Secret in another namespace is not used.'}`,
    fix: `Make a Certificate in the namespace ${namespace} that writes ${source.tlsSecret}, or have the Secret copied there at each renewal.`,
  };
}

export function whyServed(chain: Chain, first: WrongVisit): Why {
  const { host, seen, at } = chain;
  const { certificate, sources } = host;
  const source = sources.find(({ tlsSecret }) => tlsSecret) ?? sources[0];
  if (!source) return { fix: `Give the server at that address a valid certificate for ${host.name}.` };
  if (first.wrong === 'staging' || first.wrong === 'no-intermediate')
    return untrusted(chain, source, first.wrong, first);
  const right = seen.https?.find(
    ({ tls }) => isTheIssued(tls?.certificate, certificate) && tls?.certificate?.coversName,
  );
  if (
    right &&
    right.address !== first.visit.address &&
    first.wrong !== 'not-yet-valid' &&
    (certificate?.notAfter ?? 0) > at
  ) {
    return {
      why: `${right.address} serves the one that was issued.`,
      fix: `Reload whatever ends TLS at ${first.visit.address}, give it the present certificate, or take that address out of DNS.`,
    };
  }
  if (sources.some(({ tls }) => tls === 'passthrough')) {
    return first.wrong === 'default'
      ? {
          why: `${nameObject(source)} asks for TLS passthrough, but the controller ends TLS itself.`,
          fix: 'Turn passthrough on in the controller. For ingress-nginx, the flag is --enable-ssl-passthrough.',
        }
      : {
          why: 'TLS is passed through, so that certificate comes from the backend.',
          fix: "Give the backend's pods the right certificate, and restart them if they read it only at their start.",
        };
  }
  if (!certificate) return withoutCertificate(chain, source, first);
  if (!isInUse(host)) return notInUse(chain, source, certificate, first);
  if (!certificate.coversHost) {
    return {
      why: `${nameObject(certificate)}, which writes its Secret, does not list ${host.name}.`,
      fix: `Add ${host.name} to that Certificate's dnsNames, or give the host a Secret of its own. A wildcard covers one label only.`,
    };
  }
  if ((certificate.notAfter ?? at) < at) {
    return {
      why: `${nameObject(certificate)} has not been renewed.`,
      fix: "Check that cert-manager's controller is running, and read its log.",
    };
  }
  const rival = sources.find(
    (other) =>
      other.tlsSecret &&
      (other.tlsSecret !== certificate.secretName || secretNamespaceOf(other) !== certificate.namespace),
  );
  if (rival) {
    return {
      why: `${nameObject(rival)} names another Secret for the same host, ${secretNamespaceOf(rival)}/${rival.tlsSecret}.`,
      fix: 'A controller serves one certificate for a host, so make its objects agree on the Secret.',
    };
  }
  return {
    why: `${nameObject(certificate)} is Ready, so whatever ends TLS there has not loaded its Secret.`,
    fix: sources.some(({ warnings }) => warnings.length > 0)
      ? `Mend what the controller's warning names. ${RELOAD}`
      : RELOAD,
  };
}
