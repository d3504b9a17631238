import { fitsInQuery, isHostName, type Target } from './names.ts';
import type { ResolverConfig } from './resolv-conf.ts';
import { type Ending, type Exchange, failed, foundIn, isSpent, type Outcome, send, type Walk } from './walk.ts';

type Failure =
  | 'nxdomain'
  | 'nodata'
  | 'servfail'
  /** Timeouts, refusals and lame replies. */
  | 'no-answer'
  /** FORMERR, or a name that no query can carry. */
  | 'malformed'
  /** No server's port was open. */
  | 'unreachable';

/** What glibc carries from one candidate to the next. */
interface Session {
  walk: Walk;
  config: ResolverConfig;
  /** The ways left to fall back when half of a pair is lost: one at a time, then a socket each. */
  fallbacks: number;
  nextServer: number;
}

const FALLBACKS = 2;
const MIN_WAIT_MS = 1000;
/** Replies that end the work on a candidate. After any other, the next server is tried. */
const ACCEPTED: readonly Outcome[] = ['addresses', 'nxdomain', 'nodata', 'cname-only', 'formerr'];

export function walkGlibc(walk: Walk, config: ResolverConfig, target: Target): Ending {
  if (!isHostName(target.bare)) return failed('not-found');
  const fallbacks = FALLBACKS - Number(config.singleRequest) - Number(config.reopen);
  const session: Session = { walk, config, fallbacks, nextServer: 0 };
  const failures: Failure[] = [];

  const bareFirst = target.absolute || target.dots >= config.ndots;
  if (bareFirst) {
    const result = tryCandidate(session, target.bare);
    if (typeof result !== 'string') return result;
    if (target.absolute) return endingOf(result);
    failures.push(result);
  }

  let bareTried = bareFirst;
  for (const suffix of config.search) {
    if (isSpent(walk)) return failed('try-again');
    const domain = suffix.replace(/^\./, '');
    bareTried ||= domain === '';
    const result = tryCandidate(session, domain === '' ? target.bare : `${target.bare}.${domain}`);
    if (typeof result !== 'string') return result;
    if (result === 'unreachable') return failed('try-again');
    failures.push(result);
    if (result === 'no-answer' || result === 'malformed') break;
  }

  const searchFailures = [...failures];
  if (!bareTried && !(config.noTldQuery && target.dots === 0 && config.search.length > 0)) {
    const result = tryCandidate(session, target.bare);
    if (typeof result !== 'string') return result;
    failures.push(result);
  }

  const telling = (['nodata', 'servfail'] as const).find((failure) => searchFailures.includes(failure));
  return endingOf(bareFirst ? failures[0] : (telling ?? failures.at(-1)));
}

function endingOf(failure: Failure | undefined): Ending {
  return failed(failure === 'nxdomain' || failure === 'nodata' || failure === 'malformed' ? 'not-found' : 'try-again');
}

/** Goes round the servers with one name. */
function tryCandidate(session: Session, name: string): Ending | Failure {
  if (!fitsInQuery(name)) return 'malformed';
  const { nameservers, attempts, rotate } = session.config;
  const servers = [...nameservers.entries()];
  if (rotate) servers.push(...servers.splice(0, session.nextServer++ % servers.length));

  let failure: Failure = 'unreachable';
  for (let attempt = 0; attempt < attempts; attempt++) {
    for (const [index, server] of servers) {
      const exchanges = tryServer(session, name, server, waitMsFor(session.config, index));
      const accepted = exchanges.filter(isAccepted);
      if (accepted.length > 0) return judge(accepted);
      // The last error that was heard decides whether the search goes on, whatever silence follows it.
      const heard = exchanges.find(({ outcome }) => outcome !== 'timeout' && outcome !== 'port-unreachable');
      if (heard) failure = heard.outcome === 'servfail' ? 'servfail' : 'no-answer';
      else if (failure === 'unreachable' && exchanges[0]?.outcome === 'timeout') failure = 'no-answer';
    }
  }
  return failure;
}

function waitMsFor({ timeoutMs, nameservers }: ResolverConfig, index: number): number {
  const shareMs = index === 0 ? timeoutMs : (timeoutMs * 2 ** index) / nameservers.length;
  return Math.max(Math.floor(shareMs / 1000) * 1000, MIN_WAIT_MS);
}

/** Asks one server for A and AAAA. Where just one is lost, glibc suspects a middlebox and asks more carefully. */
function tryServer(session: Session, name: string, server: string, waitMs: number): Exchange[] {
  const { walk, config } = session;
  for (;;) {
    const a = send(walk, { name, type: 'A', server }, walk.nowMs, waitMs);
    const exchanges = [a];
    const together = session.fallbacks === FALLBACKS;
    if (!config.noAaaa && (together || isAccepted(a))) {
      const delayMs = together ? 0 : a.ms;
      exchanges.push(send(walk, { name, type: 'AAAA', server }, walk.nowMs + delayMs, waitMs - delayMs));
    }
    walk.nowMs = Math.max(...exchanges.map(({ endMs }) => endMs));
    const halfLost = exchanges.some(isAccepted) && exchanges.some(({ outcome }) => outcome === 'timeout');
    if (!halfLost || session.fallbacks === 0) return exchanges;
    session.fallbacks--;
  }
}

function isAccepted({ outcome }: Exchange): boolean {
  return ACCEPTED.includes(outcome);
}

function judge(accepted: Exchange[]): Ending | Failure {
  const found = foundIn(accepted);
  if (found) return found;
  // Any record ends the search, and only then does glibc notice that it holds no address.
  if (accepted.some(({ outcome }) => outcome === 'cname-only')) return failed('not-found');
  const error = accepted.find(({ outcome }) => outcome !== 'nodata');
  if (!error) return 'nodata';
  return error.outcome === 'nxdomain' ? 'nxdomain' : 'malformed';
}
