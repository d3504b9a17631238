// Annotations that make Traefik leave out the router of an Ingress which it has taken.
import type { HostSource } from '../cluster/host-info.ts';
import type { Chain } from './chain.ts';
import { nameObject } from './describe.ts';
import type { Break } from './link.ts';
import { answersFor } from './pages.ts';

const ANNOTATION = 'traefik.ingress.kubernetes.io/router';
const PLAIN_ENTRY_POINTS = ['web', 'http'];
/** A Middleware object is known as NAMESPACE-NAME@kubernetescrd, or with `_` under Traefik's safe naming. */
const MIDDLEWARE_OBJECT = /^[a-z0-9.-]+[-_][a-z0-9.-]+@kubernetescrd$/;

/** whydns does not read Middlewares, so it knows only of references that can name none. */
function cannotExist(reference: string): boolean {
  const provider = reference.split('@')[1];
  return provider === undefined || (/^kubern.*crd$/i.test(provider) && !MIDDLEWARE_OBJECT.test(reference));
}

function flawOf({ router, tls, namespace }: HostSource, overTls: boolean): { why: string; fix: string } | undefined {
  const { middlewares = [], entryPoints = [] } = router ?? {};
  const missing = middlewares.find(cannotExist);
  if (missing)
    return {
      why: `its annotation ${ANNOTATION}.middlewares names "${missing}", and Traefik knows no middleware by such a name`,
      fix: `Name a Middleware as NAMESPACE-NAME@kubernetescrd, which for one beside the Ingress is ${namespace}-NAME@kubernetescrd. To list them, run: kubectl get middlewares.traefik.io -A`,
    };
  const isPlainOnly = entryPoints.length > 0 && entryPoints.every((it) => PLAIN_ENTRY_POINTS.includes(it));
  if (!isPlainOnly || !tls || !overTls) return undefined;
  return {
    why: `it asks for TLS, but its annotation ${ANNOTATION}.entrypoints ties it to "${entryPoints}", which is for plain HTTP`,
    fix: "Remove that annotation, or add the entry point for HTTPS to it. In Traefik's chart, that is websecure.",
  };
}

/** A Go program's 404 is the same as Traefik's, so it takes both that answer and an annotation which explains it. */
export function routerLeftOut(chain: Chain, source: HostSource): Break | undefined {
  const answers = source.router ? answersFor(chain, source) : [];
  if (answers.length === 0 || !answers.every(({ likeTraefik }) => likeTraefik)) return undefined;
  const flaw = flawOf(
    source,
    answers.every(({ overTls }) => overTls),
  );
  return (
    flaw && {
      sharedPart: flaw.why,
      summary: `Traefik answers 404 for ${chain.host.name} in place of ${nameObject(source)}: ${flaw.why}.`,
      evidence: answers.flatMap(({ lines }) => lines),
      fix: flaw.fix,
    }
  );
}
