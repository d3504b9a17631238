// Which answers of a host show that its backend is down. Controllers differ in what they answer for one.
import type { Backend } from '../cluster/host-routing.ts';
import type { Chain } from './chain.ts';
import { answersOf, type PageAnswer, TRAEFIK, visitsOf } from './pages.ts';
import { faultOf, type SourceRule } from './rules.ts';

export interface BackendTrouble {
  answer: PageAnswer;
  rule?: SourceRule;
  /** The one that the objects show to be at fault, or else the rule's first. */
  backend?: Backend;
  /** Traefik leaves such a path out, so the answer is that of a shorter path or of its default backend. */
  pathDropped?: boolean;
  /** The backend speaks TLS, and the controller does not trust it or sends it plain HTTP. */
  tls?: 'unverified' | 'unspoken';
}

const isGatewayError = (status: number): boolean => status >= 502 && status <= 504;
/** The Gateway API prescribes it for a backend that cannot be resolved. */
const INVALID_BACKEND = 500;
/** Traefik's bare "Internal Server Error", which it gives where TLS to a backend fails. */
const TRAEFIK_ERROR_BYTES = 21;
/** Go's "Client sent an HTTP request to an HTTPS server." and a line end. */
const GO_NOT_TLS_BYTES = 48;

const looksLikeTls = ({ port, servicePort }: Backend): boolean =>
  /^(https|8?443$)/.test(`${port}`) || servicePort === 443;

/** An application may have an error of the same size, so the port must suggest TLS too. */
function tlsTroubleOf({ status, bodyBytes }: PageAnswer, { source, backends }: SourceRule): BackendTrouble['tls'] {
  if (!backends.some(looksLikeTls) || backends.some(faultOf)) return undefined;
  if (status === 400 && bodyBytes === GO_NOT_TLS_BYTES) return 'unspoken';
  const mayBeTraefik = (source.controller ?? TRAEFIK) === TRAEFIK;
  return mayBeTraefik && status === 500 && bodyBytes === TRAEFIK_ERROR_BYTES ? 'unverified' : undefined;
}

function isPathDropped(answer: PageAnswer, rule: SourceRule): boolean {
  if (!rule.backends.every(faultOf)) return false;
  const isTraefik = answer.likeTraefik || rule.source.controller === TRAEFIK;
  // A Service that is missing, or lacks the port, is dropped by other controllers too.
  if (answer.fromDefaultBackend) return isTraefik || rule.backends.every((it) => faultOf(it)?.lacks !== 'endpoint');
  // A middleware may redirect or ask for a login, and need no backend.
  const isPassedOn = answer.status < 300 || answer.status === 404;
  const next = answer.rules.find(({ backends }) => !backends.every(faultOf));
  return isTraefik && isPassedOn && next !== undefined && next.path.length < rule.path.length;
}

function troubleOf(answer: PageAnswer): BackendTrouble | undefined {
  const [rule] = answer.rules;
  const faulty = rule?.backends.find(faultOf);
  const backend = faulty ?? rule?.backends[0];
  if (isGatewayError(answer.status)) return { answer, rule, backend };
  const tls = rule && tlsTroubleOf(answer, rule);
  if (tls) return { answer, rule, backend, tls };
  if (answer.status === INVALID_BACKEND)
    return faulty || rule?.source.unresolved ? { answer, rule, backend } : undefined;
  return rule && faulty && isPathDropped(answer, rule) ? { answer, rule, backend, pathDropped: true } : undefined;
}

/** Those that the objects explain come first. */
export function backendTroubles(chain: Chain): BackendTrouble[] {
  const isExplained = ({ backend }: BackendTrouble): number =>
    Number(backend !== undefined && faultOf(backend) !== undefined);
  const paged = answersOf(chain).flatMap((answer) => troubleOf(answer) ?? []);
  const visited = visitsOf(chain).flatMap((answer) => (answer.status >= INVALID_BACKEND && troubleOf(answer)) || []);
  const more = paged.some(({ answer }) => answer.path === '/') ? [] : visited.slice(0, 1);
  return [...paged, ...more].sort((a, b) => isExplained(b) - isExplained(a));
}
