import type { Logger } from 'pino';
import { type Facts, Route } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Endpoint } from '../basics/dialer.ts';
import { jitter } from '../basics/jitter.ts';
import type { Timings } from '../basics/timings.ts';
import { messageOf } from '../probes/outcome.ts';
import type { Surroundings } from '../probes/surroundings.ts';
import type { AgentOptions, ReadFile } from '../setup/options.ts';
import { createBackoff } from './backoff.ts';
import type { Carrier } from './carrier.ts';
import type { Connection, ConnectOptions } from './connection.ts';
import { createDirectorySource } from './directory.ts';
import { type Problem, raceRoutes } from './race-routes.ts';
import { createRider } from './rider.ts';
import { describeCandidate, isFleetsRelay } from './routes.ts';
import { openSession, type Session } from './session.ts';

export interface UplinkOptions
  extends Pick<AgentOptions, 'network' | 'hostIps' | 'dialer' | 'readDirectory' | 'readToken'> {
  timings: Timings;
  self: Surroundings;
  log: Logger;
  /** A host agent has one. */
  carrier?: Carrier;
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

/** Resolves after the time, or sooner if a signal comes. */
function pause(waitMs: number, ...signals: AbortSignal[]): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signals.some(({ aborted }) => aborted) ? 0 : waitMs);
    for (const signal of signals) signal.addEventListener('abort', wake);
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
  const { dialer, timings, log, readFacts, carrier } = options;
  const rider = createRider(options.hostIps);
  const directories = createDirectorySource(options.readDirectory);
  const backoff = createBackoff(timings);
  const stopping = new AbortController();
  let state: State = { kind: 'searching' };
  let offered = new AbortController();
  let loggedProblem: string | undefined;

  async function open(find: (options: ConnectOptions) => Promise<Connection | Problem>): Promise<Session | Problem> {
    try {
      const directory = await directories.current();
      const token = await loadToken(options.readToken);
      const facts = await readFacts();
      const connection = await find({ directory, token, dialer, timings });
      if ('details' in connection) return connection;
      rider.opening(connection);
      const session = openSession(connection, facts, {
        network: options.network,
        dialer,
        self: options.self,
        carrierKey: carrier?.key,
        readFacts,
        onDirectory: directories.offer,
        // The others may need its relay, so it does not wait its turn.
        onReconnectWithin: (withinMs) =>
          backoff.spreadOver(isFleetsRelay(directory, options.network, options.hostIps) ? 0 : withinMs),
        onCarrier(key) {
          rider.offer(key);
          offered.abort();
        },
      });
      session.accepted.then(() => rider.accepted(connection));
      return session;
    } catch (error) {
      return { kind: messageOf(error), details: [messageOf(error)] };
    }
  }

  const board = (signal: AbortSignal): Promise<Session | Problem> => open((to) => rider.board(to, signal));

  /** Through the carrier, or else by a route of its own. */
  async function attempt(signal: AbortSignal, mayRide: boolean, betterThan?: Route): Promise<Session | Problem> {
    const carried = mayRide ? await board(signal) : undefined;
    if (carried && !('details' in carried)) return carried;
    if (carried) log.debug({ details: carried.details }, 'the host agent does not carry this agent');
    // A carrier that has no route has none for its relay either.
    const hostIps = rider.isRiding() ? [] : options.hostIps;
    return open((to) => raceRoutes(to, { network: options.network, hostIps }, signal, betterThan));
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
      await pause(jitter(waitMs, 0.8, 1.2), signal, offered.signal);
      const wasOffered = offered.signal.aborted;
      offered = new AbortController();
      if (!session.isOpen()) return undefined;
      const { route, carried } = session.connection;
      // A carrier looks for better routes itself, and makes a new offer when it has moved.
      if (carried ? !wasOffered : route === Route.POD && !rider.hasOffer()) continue;
      const successor = await (carried ? board(signal) : attempt(signal, rider.hasOffer(), route));
      if ('details' in successor) continue;
      if (stopping.signal.aborted) {
        await sayGoodbye(successor);
        return undefined;
      }
      state = { kind: 'switching', session, successor };
      const settled = new AbortController();
      Promise.race([successor.accepted, successor.ended, session.ended]).then(() => settled.abort());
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
    carrier?.routeUp(connection);
    session.ended.then(() => carrier?.routeDown(connection));
    session.accepted.then(() => {
      loggedProblem = undefined;
      log.info({ route, ...(connection.carried && { carried: true }) }, 'connected to the aggregator');
    });
    const successor = await findSuccessor(session);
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
      const found = await attempt(signal, rider.isRiding());
      if ('details' in found) {
        logProblem(found, 'cannot reach the aggregator');
        carrier?.foundNoRoute();
        await pause(rider.isRiding() ? timings.backoffMinMs : backoff.afterNoRoute(), signal);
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
      if (carrier) await carrier.letFinish();
      const last = state;
      state = { kind: 'stopped' };
      stopping.abort();
      if (last.kind === 'switching') await Promise.all([last.session, last.successor].map(sayGoodbye));
      if (last.kind === 'connected') await sayGoodbye(last.session);
      await running;
    },
  };
}
