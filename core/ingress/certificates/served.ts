// Which addresses' certificates matter, and what is wrong with each.
import type { CertificateInfo } from '../../cluster/certificate-info.ts';
import type { HostInfo, HostSource } from '../../cluster/host-info.ts';
import type { ServedCertificate } from '../../probes/certificate.ts';
import { type CertificateFlaw, trustFlawOf } from '../../probes/certificate-flaws.ts';
import { defaultCertificateOf, lifetimeOf } from '../../probes/certificate-life.ts';
import type { HttpsVisit } from '../../probes/observation.ts';
import type { Chain } from '../chain.ts';
import { isIssuanceYoung, YOUNG_ISSUANCE_MS } from '../issuance.ts';

/** Controllers watch Secrets, but a mounted one takes a minute or more to change. */
const LOADING_MS = 2 * 60_000;
/** A certificate that is still valid does no harm meanwhile, and a cloud's load balancer is slow. */
const REPLACING_MS = 10 * 60_000;
const CLOCK_SKEW_MS = 5 * 60_000;
const SAME_LIFETIME_WITHIN = 0.1;
/** These put certificates of their own on load balancers, which may be the ingress's own address. */
const EDGE_ISSUERS = /Amazon|Cloudflare|DigiCert|Microsoft|Google Trust|Certainly/i;
/** What servers send where they have no certificate for the name. */
const NO_CERTIFICATE_ALERT = /UNRECOGNIZED_NAME|INTERNAL_ERROR/;

export type Wrong = CertificateFlaw | 'default' | 'older' | 'none';

export interface WrongVisit {
  visit: HttpsVisit;
  wrong: Wrong;
}

export const secretNamespaceOf = (source: HostSource): string => source.tlsNamespace ?? source.namespace;

/** A source names the very Secret that the Certificate writes. */
export function isInUse({ certificate, sources }: HostInfo): boolean {
  return sources.some(
    (source) => source.tlsSecret === certificate?.secretName && secretNamespaceOf(source) === certificate?.namespace,
  );
}

/** The Certificate, unless the host's sources take their certificate from a Secret of another name. */
export function expectedCertificate({ certificate, sources }: HostInfo): CertificateInfo | undefined {
  const secrets = sources.flatMap(({ tlsSecret }) => tlsSecret ?? []);
  return certificate && (secrets.length === 0 || secrets.includes(certificate.secretName)) ? certificate : undefined;
}

/** A controller answers on port 443 for every name, also for a host that is meant for plain HTTP. */
export function wantsTls({ host, seen }: Chain): boolean {
  const redirects = seen.fetches.some(({ hops }) => hops[0]?.location.startsWith(`https://${host.name}/`));
  return (
    host.sources.length === 0 || host.sources.some(({ tls }) => tls) || host.certificate !== undefined || redirects
  );
}

const addressesInDns = ({ seen, outside }: Chain): string[] => [
  ...(seen.pod?.addresses ?? []),
  ...(outside?.addresses ?? []),
];

/** Those in DNS. Behind a CDN, the ingress's own count only where it should serve a Certificate. */
export function visitsThatMatter(chain: Chain): HttpsVisit[] {
  const { host, seen } = chain;
  const addresses = [...addressesInDns(chain), ...(isInUse(host) ? seen.ownAddresses : [])];
  return (seen.https ?? []).filter(({ address }) => addresses.includes(address));
}

export function isTheIssued(served: ServedCertificate | undefined, issued: CertificateInfo | undefined): boolean {
  return served?.notAfter !== undefined && served.notAfter === issued?.notAfter;
}

/** whydns reads no Secret, so it knows the issued certificate only by its dates. A CDN's own has other dates too. */
function isPredecessor({ seen }: Chain, served: ServedCertificate, issued: CertificateInfo): boolean {
  if (isTheIssued(served, issued) || (served.notBefore ?? Infinity) >= (issued.notBefore ?? 0)) return false;
  const all = (seen.https ?? []).map(({ address, tls }) => ({ address, other: tls?.certificate }));
  const isAtIngress = all.some(
    ({ address, other }) => other?.serial === served.serial && seen.ownAddresses.includes(address),
  );
  const current = all.find(({ other }) => isTheIssued(other, issued));
  if (current) {
    const inDns = seen.pod?.addresses.includes(current.address) ?? false;
    return current.other?.issuer === served.issuer && (isAtIngress || inDns);
  }
  const ratio = (lifetimeOf(served) ?? 0) / (lifetimeOf(issued) ?? 1);
  const isAlike = Math.abs(ratio - 1) < SAME_LIFETIME_WITHIN;
  const wasRenewed = (issued.revision ?? 1) > 1 && !EDGE_ISSUERS.test(served.issuer);
  return (
    (isAtIngress || (seen.ownAddresses.length === 0 && !EDGE_ISSUERS.test(served.issuer))) && (isAlike || wasRenewed)
  );
}

function servesNone({ host, attemptAt }: Chain, { address, ending, tls }: HttpsVisit): boolean {
  if (tls?.portIsPlain || NO_CERTIFICATE_ALERT.test(tls?.detail ?? '')) return true;
  // Envoy closes the port, or the connection, while a listener lacks its Secret.
  const isShut = ending === 'refused' || tls?.ending === 'closed';
  const servesHttp = attemptAt(address)?.fetch.hops[0]?.ending === 'answered';
  return isShut && servesHttp && host.certificate !== undefined && host.sources.some((source) => source.tls);
}

function wrongOf(chain: Chain, visit: HttpsVisit): Wrong | undefined {
  const { host, at } = chain;
  const served = visit.tls?.certificate;
  if (!served) return wantsTls(chain) && host.sources.length > 0 && servesNone(chain, visit) ? 'none' : undefined;
  if (!served.coversName) {
    if (!wantsTls(chain)) return undefined;
    if (defaultCertificateOf(served)) return 'default';
    // A backend that signs its own certificate has clients that pin it.
    const isOwnSigned = served.subject === served.issuer && host.sources.some(({ tls }) => tls === 'passthrough');
    return isOwnSigned && !host.certificate ? undefined : 'wrong-name';
  }
  if ((served.notAfter ?? at) < at) return 'expired';
  if ((served.notBefore ?? at) > at + CLOCK_SKEW_MS) return 'not-yet-valid';
  const trustFlaw = trustFlawOf(served);
  // A CDN may accept from the ingress what no visitor would.
  if (trustFlaw && wantsTls(chain) && addressesInDns(chain).includes(visit.address)) return trustFlaw;
  const issued = expectedCertificate(host);
  return issued && isPredecessor(chain, served, issued) ? 'older' : undefined;
}

export function wrongVisits(chain: Chain): WrongVisit[] {
  return visitsThatMatter(chain).flatMap((visit) => {
    const wrong = wrongOf(chain, visit);
    return wrong ? [{ visit, wrong }] : [];
  });
}

/** The right certificate is on its way: it is being issued, or has only just been. */
export function isExcused(chain: Chain, wrong: Wrong): boolean {
  const { host, at } = chain;
  const { certificate } = host;
  const sinceIssued = at - (certificate?.issuedAt ?? -Infinity);
  if (wrong === 'older')
    return sinceIssued < Math.min(REPLACING_MS, Math.max(LOADING_MS, (lifetimeOf(certificate ?? {}) ?? 0) / 12));
  // Where the new certificate is itself the untrusted one, waiting mends nothing.
  const isLoaded = visitsThatMatter(chain).some(
    ({ tls }) =>
      tls?.certificate && isTheIssued(tls.certificate, certificate) && trustFlawOf(tls.certificate) === wrong,
  );
  if (sinceIssued < LOADING_MS && !isLoaded) return true;
  if (wrong === 'expired' || wrong === 'not-yet-valid' || certificate?.ready?.holds) return false;
  const hasJustAsked = !certificate && (host.acme ?? host.unmetWish) && at - host.changedAt < YOUNG_ISSUANCE_MS;
  return Boolean(hasJustAsked) || isIssuanceYoung(chain);
}
