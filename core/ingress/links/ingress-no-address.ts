import { distinct } from '../../basics/collections.ts';
import { backendTroubles } from '../backend-trouble.ts';
import { type Chain, denies, solverIsDown } from '../chain.ts';
import { lookupLines, nameObject, sourceOf } from '../describe.ts';
import type { Link } from '../link.ts';
import { answersOf, TRAEFIK } from '../pages.ts';
import { faultOf } from '../rules.ts';

// The SHA-256 of nothing begins so, and GCE names a certificate after the hash of its content.
const EMPTY_HASH = 'e3b0c44298fc1c14';
const SECRET_TROUBLE = /secret|certificate|\btls\b|\bssl/i;

/** A backend that is down can give the default backend's answer too, and has a link of its own. */
function getsOnlyDefault(chain: Chain): boolean {
  const answers = answersOf(chain);
  const isExplained = backendTroubles(chain).some(({ backend }) => backend && faultOf(backend));
  return answers.length > 0 && answers.every(({ fromDefaultBackend }) => fromDefaultBackend) && !isExplained;
}

/** A 404 for a live token is what a controller that ignores the object gives. */
function serves(chain: Chain): boolean {
  if (getsOnlyDefault(chain)) return false;
  const ignored = (result: string): boolean =>
    result === 'unreachable' || (result === 'unrouted' && !solverIsDown(chain));
  const untried = chain.attempts.length === 0 && !denies(chain.seen.pod ?? chain.outside);
  return untried || chain.attempts.some(({ verdict }) => !ignored(verdict.result));
}

export const ingressNoAddress: Link = {
  code: 'ingress-no-address',
  inspect(chain) {
    const { host } = chain;
    const hasAddress = host.sources.some(({ addresses, targets }) => addresses.length + targets.length > 0);
    if (host.sources.length === 0 || hasAddress) return undefined;
    const warnings = host.sources.flatMap((source) =>
      source.warnings.map((text) => `the controller on ${nameObject(source)}: ${text}`),
    );
    const evidence = [
      `the status of ${sourceOf(chain)} has no address`,
      ...warnings,
      ...lookupLines(chain),
      ...answersOf(chain).flatMap(({ lines }) => lines),
    ];
    // Traefik often writes no address, and every Go program has the same 404.
    if (getsOnlyDefault(chain) && host.sources.some(({ controller }) => controller === TRAEFIK)) {
      return {
        info: true,
        summary: `${sourceOf(chain)} has no address, and ${host.name} answers with a 404 that may be Traefik's or the application's.`,
        evidence,
        fix: 'Try a path that the application serves. If that gets a 404 too, check that Traefik watches this namespace and class.',
      };
    }
    if (serves(chain)) {
      if (chain.attempts.length === 0) return undefined;
      return {
        info: true,
        summary: `${sourceOf(chain)} has no address in its status, but ${host.name} is served all the same.`,
        evidence,
        fix: 'Nothing to do, unless external-dns should write its record: then have the controller publish its address.',
      };
    }

    const secret = host.sources.find(({ tlsSecret }) => tlsSecret)?.tlsSecret;
    const hashOfNothing = warnings.some((text) => text.includes(EMPTY_HASH));
    const awaitsCertificate = secret && host.acme && host.acme.method !== 'DNS-01' && !host.acme.certificate?.ready;
    if (awaitsCertificate && host.sources.some((source) => source.warnings.some((text) => SECRET_TROUBLE.test(text)))) {
      return {
        summary: `${sourceOf(chain)} gets no address, in a circle: its TLS Secret ${secret} seems to be empty or missing, so the load balancer is not made, so ${host.name} gets no record, so the certificate that would fill the Secret cannot be issued.`,
        evidence: distinct([
          ...evidence,
          `that the Secret is empty is inferred from the controller's warning${hashOfNothing ? `, where ${EMPTY_HASH} is the start of the SHA-256 of nothing` : ''}; whydns reads no Secret`,
        ]),
        fix: 'Break the circle with a temporary certificate: annotate the Ingress with cert-manager.io/issue-temporary-certificate: "true" and acme.cert-manager.io/http01-edit-in-place: "true", or put a self-signed one in the Secret.',
      };
    }
    return {
      sharedPart: host.sources.flatMap((source) => source.warnings).join(),
      summary: `${sourceOf(chain)} has no address, so nothing serves ${host.name}.`,
      evidence: warnings.length > 0 ? evidence : [...evidence, 'no controller has written a warning about it'],
      fix:
        warnings.length > 0
          ? "Mend what the controller's warning names."
          : "Check that its class names a controller that is running, and that the controller's own load balancer has an address.",
    };
  },
};
