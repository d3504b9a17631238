import type { Logger } from 'pino';
import { type Facts, Route } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { race } from '../../runtime/race.ts';
import type { Endpoint } from '../basics/dialer.ts';
import { jitter } from '../basics/jitter.ts';
import { slowedDown, type Timings } from '../basics/timings.ts';
import { messageOf } from '../probes/outcome.ts';
import type { Surroundings } from '../probes/surroundings.ts';
import type { AgentOptions, ReadFile } from '../setup/options.ts';
import { createBackoff } from './backoff.ts';
import { connect } from './connection.ts';
import { createDirectorySource } from './directory.ts';
import { describeCandidate, listCandidates } from './routes.ts';
import { openSession, type Session } from './session.ts';

export interface UplinkOptions
  extends Pick<AgentOptions, 'network' | 'hostIps' | 'dialer' | 'readDirectory' | 'readToken'> {
  timings: Timings;
  self: Surroundings;
  log: Logger;
  readFacts(): Promise<Facts>;
  onRouteUp(endpoint: Endpoint): void;
  onRouteDown(endpoint: Endpoint): void;
}

export interface Uplink {
  stop(): Promise<void>;
}

type State =
  | { kind: 'searching' }
  | { kind: 'connected'; session: Session }
  | { kind: 'switching'; session: Session; successor: Session }
  | { kind: 'stopped' };

/** Why an attempt failed. `kind` holds nothing that varies between retries, so that repeats are not logged. */
interface Problem {
  kind: string;
  details: string[];
}

/** Resolves after the time, or sooner if the signal comes. */
function pause(waitMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : waitMs);
    signal.addEventListener('abort', wake);
  });
}

async function loadToken(readToken: ReadFile): Promise<string> {
  const token = (await readToken()).trim();
  // grpc-js would quote a value that it cannot send in its error, and so in our log.
  if (!/^[\x21-\x7e]+$/.test(token)) throw new Error('the token file is empty, or holds something other than a token');
  return token;
}

/** Keeps one session open on the best route that works. */
export function startUplink(options: UplinkOptions): Uplink {
  const { dialer, timings, log, readFacts } = options;
  const directories = createDirectorySource(options.readDirectory);
  const backoff = createBackoff(timings);
  const stopping = new AbortController();
  let state: State = { kind: 'searching' };
  let loggedProblem: string | undefined;

  async function attempt(signal: AbortSignal, betterThan?: Route): Promise<Session | Problem> {
    try {
      const directory = await directories.current();
      const token = await loadToken(options.readToken);
      const facts = await readFacts();
      const candidates = listCandidates(directory, options.network, options.hostIps).filter(
        ({ route }) => betterThan === undefined || route < betterThan,
      );
      if (candidates.length === 0) throw new Error('the directory lists no address to try');
      const paced = slowedDown(timings, directory.slowdown);
      const result = await race(candidates, {
        attempt: (candidate, over) => connect(candidate, { directory, token, dialer, timings: paced }, over),
        staggerMs: paced.routeStaggerMs,
        discard: (late) => late.close(),
        signal,
      });
      if ('winner' in result)
        return openSession(result.winner, facts, {
          network: options.network,
          dialer,
          self: options.self,
          readFacts,
          onDirectory: directories.offer,
          onReconnectWithin: backoff.spreadOver,
        });
      const codes = result.failures.map(({ error }) => (error as { code?: unknown }).code);
      return {
        kind: [...new Set(codes)].sort().join(),
        details: result.failures.map(({ entrant, error }) => `${describeCandidate(entrant)}: ${messageOf(error)}`),
      };
    } catch (error) {
      return { kind: messageOf(error), details: [messageOf(error)] };
    }
  }

  function logProblem({ kind, details }: Problem, message: string): void {
    if (stopping.signal.aborted) return;
    log[kind === loggedProblem ? 'debug' : 'warn']({ details }, message);
    loggedProblem = kind;
  }

  /** Make before break: a better session counts once the aggregator has spoken on it, or has ended the old one. */
  async function findSuccessor(session: Session): Promise<Session | undefined> {
    const over = new AbortController();
    const { signal } = over;
    session.ended.then(() => over.abort());
    // A worse route often wins by luck, as when the aggregator has just come up, so the first retry is early.
    for (let waitMs = timings.backoffMaxMs; ; waitMs = timings.betterRouteMs) {
      await pause(jitter(waitMs, 0.8, 1.2), signal);
      if (!session.isOpen()) return undefined;
      const successor = await attempt(signal, session.connection.route);
      if ('details' in successor) continue;
      if (stopping.signal.aborted) {
        await sayGoodbye(successor);
        return undefined;
      }
      state = { kind: 'switching', session, successor };
      const settled = new AbortController();
      Promise.race([successor.accepted, successor.ended]).then(() => settled.abort());
      await pause(timings.routeCheckMs, settled.signal);
      if (successor.isOpen()) return successor;
      if (state.kind === 'switching') state = { kind: 'connected', session };
    }
  }

  /** Returns when the last of the session and its successors has ended. */
  async function hold(session: Session): Promise<void> {
    const { connection } = session;
    const route = describeCandidate(connection);
    state = { kind: 'connected', session };
    options.onRouteUp(connection.endpoint);
    session.accepted.then(() => {
      loggedProblem = undefined;
      log.info({ route }, 'connected to the aggregator');
    });
    const successor = connection.route === Route.POD ? undefined : await findSuccessor(session);
    if (successor) {
      session.close();
      return hold(successor);
    }
    const reason = await session.ended;
    options.onRouteDown(connection.endpoint);
    logProblem({ kind: reason, details: [`${route}: ${reason}`] }, 'the stream to the aggregator ended');
  }

  async function run(): Promise<void> {
    const { signal } = stopping;
    while (!signal.aborted) {
      state = { kind: 'searching' };
      const found = await attempt(signal);
      if ('details' in found) {
        logProblem(found, 'cannot reach the aggregator');
        await pause(backoff.afterNoRoute(), signal);
      } else if (signal.aborted) {
        await sayGoodbye(found);
      } else {
        const startedAtMs = performance.now();
        await hold(found);
        await pause(backoff.afterStream(performance.now() - startedAtMs), signal);
      }
    }
  }

  function sayGoodbye(session: Session): Promise<void> {
    return session.sayGoodbye(timings.goodbyeMs);
  }

  const running = run();
  return {
    async stop() {
      const last = state;
      state = { kind: 'stopped' };
      stopping.abort();
      if (last.kind === 'switching') await Promise.all([last.session, last.successor].map(sayGoodbye));
      if (last.kind === 'connected') await sayGoodbye(last.session);
      await running;
    },
  };
}
