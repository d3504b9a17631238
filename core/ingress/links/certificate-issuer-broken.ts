import { list } from '../../basics/words.ts';
import type { CertificateInfo, IssuerInfo } from '../../cluster/certificate-info.ts';
import { describeIssuerCommand, issuanceLines, nameIssuer, presentCertificate, quote } from '../certificates/words.ts';
import { nameObject } from '../describe.ts';
import { issuerComplaintOf } from '../issuance.ts';
import type { Link } from '../link.ts';

interface Flaw {
  /** It goes after the issuer's name and "which". */
  what: string;
  fix: string;
}

const WHAT_TO_CHECK: Partial<Record<NonNullable<IssuerInfo['type']>, string>> = {
  acme: "Check its server's URL, its e-mail address and its account key, and that cert-manager can reach the server.",
  ca: "Check the Secret with its CA's certificate and key. A ClusterIssuer's must be in cert-manager's own namespace.",
  vault: 'Check that Vault is unsealed and reachable, and that the role and credentials are valid.',
};

function missing({ issuer, namespace }: CertificateInfo): Flaw {
  const { kind, namesakes = [] } = issuer;
  if (kind !== 'Issuer' && kind !== 'ClusterIssuer') {
    return {
      what: 'is of no kind that cert-manager has',
      fix: "In the issuerRef, set the kind to Issuer or ClusterIssuer, or give the external issuer's group.",
    };
  }
  const otherKind = namesakes.find((it) => it.kind !== kind && (it.namespace === '' || it.namespace === namespace));
  if (otherKind) {
    const annotation = otherKind.kind === 'Issuer' ? 'issuer' : 'cluster-issuer';
    return {
      what: `does not exist, though ${otherKind.kind === 'Issuer' ? 'an' : 'a'} ${otherKind.kind} of that name does`,
      fix: `Set the issuerRef's kind to ${otherKind.kind}. If an annotation made the Certificate, use cert-manager.io/${annotation} there.`,
    };
  }
  if (namesakes.length === 0)
    return { what: 'does not exist', fix: 'Create the issuer, or correct its name in the issuerRef or annotation.' };
  return {
    what: `does not exist, though there is an Issuer of that name in ${list(namesakes.map((it) => it.namespace))}`,
    fix: `An Issuer serves only its own namespace. Create one in ${namespace}, or use a ClusterIssuer.`,
  };
}

function flawOf(certificate: CertificateInfo): Flaw | undefined {
  const { issuer, namespace } = certificate;
  if (issuer.state === 'ready') return undefined;
  if (issuer.state === 'missing') return missing(certificate);
  // Of an issuer that whydns cannot read, the request tells.
  const why = issuer.state === 'not-ready' ? issuer.why || 'no reason is given' : issuerComplaintOf(certificate);
  const isJustMade = issuer.state === 'unknown' && issuer.changedAt !== undefined;
  if (!why || isJustMade) return undefined;
  const check =
    (issuer.type && WHAT_TO_CHECK[issuer.type]) ?? 'Check that it exists, and that its controller is running.';
  return {
    what: `${issuer.state === 'not-ready' ? 'is not Ready' : 'cannot be used'}: ${quote(why)}`,
    fix: `${check} For its state, run: ${describeIssuerCommand(issuer, namespace)}`,
  };
}

export const certificateIssuerBroken: Link = {
  code: 'certificate-issuer-broken',
  needsNoLookup: true,
  inspect({ host, at }) {
    const { certificate } = host;
    const flaw = certificate && flawOf(certificate);
    if (!certificate || !flaw) return undefined;
    const issuer = nameIssuer(certificate.issuer, certificate.namespace);
    const { why } = certificate.issuer;
    return {
      sharedPart: issuer,
      sameFault: `${certificate.namespace} ${issuer}`,
      summary: `The certificate for ${host.name} cannot be ${certificate.notAfter ? 'renewed' : 'issued'}: ${nameObject(certificate)} names ${issuer}, which ${flaw.what}. ${presentCertificate(certificate, at)}`,
      evidence: [...(why ? [`${issuer} is not Ready: ${why}`] : []), ...issuanceLines(certificate)],
      fix: flaw.fix,
      fixForMany: flaw.fix,
    };
  },
};
