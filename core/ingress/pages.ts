// What a host answered to requests for its own paths.
import { distinct } from '../basics/collections.ts';
import type { HostSource } from '../cluster/host-info.ts';
import type { Hop, Page } from '../probes/observation.ts';
import type { Chain } from './chain.ts';
import { hopLine } from './describe.ts';
import { MAX_PAGES, pagesToTest, rulesFor, type SourceRule } from './rules.ts';

export const TRAEFIK = 'traefik.io/ingress-controller';
const DEFAULT_STATUSES = [404, 503];
/** "404 page not found" and a line end, which is Traefik's default and also that of any Go program. */
const GO_NOT_FOUND_BYTES = 19;

export interface PageAnswer {
  /** After any redirects within the host. */
  path: string;
  status: number;
  overTls: boolean;
  /** Unset, or 0, where the body was not read. */
  bodyBytes?: number;
  /** The rules that cover the path, the winner first. */
  rules: SourceRule[];
  /** A 404 or 503 just like the one that a host in no object gets. Unset for one that could not be compared. */
  fromDefaultBackend?: boolean;
  likeTraefik: boolean;
  lines: string[];
}

const pathOf = ({ url }: Hop): string => (URL.canParse(url) ? new URL(url).pathname : '/');

function isDefault({ status, bodyBytes }: Hop, unknownHost: Page['unknownHost']): boolean | undefined {
  if (!DEFAULT_STATUSES.includes(status)) return false;
  return unknownHost?.ending === 'answered'
    ? unknownHost.status === status && unknownHost.bodyBytes === bodyBytes
    : undefined;
}

export function answersOf({ host, seen }: Chain): PageAnswer[] {
  return (seen.pages ?? []).flatMap(({ hops, unknownHost }) => {
    const last = hops.at(-1);
    if (last?.ending !== 'answered') return [];
    const fromDefaultBackend = isDefault(last, unknownHost);
    const contrast = fromDefaultBackend ? `a host that is in no object gets the same ${last.status} there` : undefined;
    return {
      path: pathOf(last),
      status: last.status,
      overTls: last.url.startsWith('https:'),
      bodyBytes: last.bodyBytes,
      rules: rulesFor(host, pathOf(last)),
      fromDefaultBackend,
      likeTraefik: fromDefaultBackend === true && last.bodyBytes === GO_NOT_FOUND_BYTES,
      lines: distinct([...hops.map(hopLine), contrast]),
    };
  });
}

/** The answers to `/` over HTTPS at every address in use, unless the objects show that nothing is meant to serve it. */
export function visitsOf({ host, seen, attempts }: Chain): PageAnswer[] {
  const rules = rulesFor(host, '/');
  if (host.sources.length > 0 && !rules[0]?.source.tls) return [];
  return (seen.https ?? []).flatMap(({ address, http }) => {
    const status = attempts.some(({ fetch }) => fetch.address === address) ? http?.status : undefined;
    const lines = [`GET https://${host.name}/ at ${address}: ${status}`];
    return status ? { path: '/', status, overTls: true, rules, likeTraefik: false, lines } : [];
  });
}

/** The answers to the paths that this object claims. */
export function answersFor(chain: Chain, source: HostSource): PageAnswer[] {
  return answersOf(chain).filter(({ rules }) =>
    rules.some((rule) => rule.source === source && rule.path === rules[0]?.path),
  );
}

/** Many applications have a 404 like the default, so it is worth a word only where the object is in doubt too. */
function isUnexplainedDefault({ fromDefaultBackend, rules: [rule] }: PageAnswer): boolean {
  const source = rule?.source;
  return fromDefaultBackend === true && (source?.unadmitted !== undefined || source?.addresses.length === 0);
}

/** What the requests for the host's own paths could not show. */
export function pageGaps(chain: Chain, passed: boolean): string[] {
  const { host, seen, attempts } = chain;
  const paths = pagesToTest(host);
  if (paths.length === 0) return [];
  const isOpen = attempts.some(({ fetch }) => fetch.hops[0]?.connected || fetch.port443 === 'answered');
  return distinct([
    passed && answersOf(chain).some(isUnexplainedDefault)
      ? "They answer with the same 404 as the controller's default backend, so whydns cannot tell whether their Ingress is served."
      : undefined,
    passed && answersOf(chain).some(({ likeTraefik, rules }) => likeTraefik && rules[0]?.source.router)
      ? "They answer with the same 404 as Traefik itself. If that is not their application's, check that the middlewares and entry points in their Ingress's annotations exist."
      : undefined,
    passed && answersOf(chain).some(({ status }) => status === 500)
      ? "One of their paths answers 500, and the objects do not show why. Read the application's log, and then the ingress controller's."
      : undefined,
    isOpen && !seen.pages
      ? 'Their backends were not checked, because the agent that probes them is too old.'
      : undefined,
    seen.pages?.some(({ hops }) => hops.at(-1)?.ending !== 'answered')
      ? 'A request for one of their paths got no response within the time of a probe, so its backend may be down.'
      : undefined,
    seen.pages && paths.length > MAX_PAGES ? `Only ${MAX_PAGES} of their backends were tried.` : undefined,
  ]);
}
