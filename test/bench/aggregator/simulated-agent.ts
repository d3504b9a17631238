// One agent as the aggregator sees it, after agent/uplink/{uplink,carrier,rider}.ts.
import { randomBytes } from 'node:crypto';
import { jitter } from '../../../agent/basics/jitter.ts';
import { createBackoff } from '../../../agent/uplink/backoff.ts';
import { CARRIER_KEY_BYTES } from '../../../proto/binding.ts';
import { type ExchangeResponse, Route } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { type Connection, raceRoutes, type Stream, type Target } from './connection.ts';
import { DNS_SERVICE, DOMAIN, ECHO_PORT, NAMESPACE, SEARCH_DOMAIN, UPSTREAM } from './layout.ts';
import { type Conditions, identityOf, type Place } from './results.ts';
import { createSchedule, type Schedule } from './schedule.ts';

export interface Counts {
  planUpdates: number;
  taskProbes: number;
  attempts: number;
  attemptsUnderWay: number;
  streamsOpened: number;
  streamsLost: number;
  /** Open now. */
  streams: number;
  connections: number;
}

/** What a node's two agents share in place of the hop between them. */
export interface Carrier {
  connection?: Connection;
  hasUntoldFailure: boolean;
  wakeRider(): void;
}

export interface Surroundings {
  conditions: Conditions;
  target: Target;
  counts: Counts;
  /** Unset for agents of a release that could not share a connection. */
  carrier?: Carrier;
  wake(): void;
}

export interface SimulatedAgent {
  /** Gives the time of its next step. */
  step(now: number): number;
  blackhole(): void;
  stop(): void;
}

/** With more, one process could not keep the time that thousands of agents each keep for themselves. */
const MAX_ATTEMPTS_UNDER_WAY = 128;

const NEVER = Number.POSITIVE_INFINITY;
const QUEUE_LOOK_MS = 2000;
const ROUTES = { pod: 4, host: 3 };
export const RESOLV_CONF = {
  pod: `search ${NAMESPACE}.svc.${DOMAIN} svc.${DOMAIN} ${DOMAIN} ${SEARCH_DOMAIN}\nnameserver ${DNS_SERVICE}\noptions ndots:5\n`,
  host: `search ${SEARCH_DOMAIN}\nnameserver ${UPSTREAM}\n`,
};

export function createSimulatedAgent(place: Place, surroundings: Surroundings): SimulatedAgent {
  const { conditions, target, counts, carrier, wake } = surroundings;
  const facts = {
    resolvConf: RESOLV_CONF[place.network],
    hostsFile: '127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n',
    echoPort: ECHO_PORT,
    probeLevel: 3,
    identity: identityOf(place),
    mtu: 1450,
  };
  const ownCarrier = place.network === 'host' ? carrier : undefined;
  const carrierKey = ownCarrier && randomBytes(CARRIER_KEY_BYTES);
  const isCut = (): boolean => conditions.cut === place.index;
  const backoff = createBackoff(target.timings);
  let session: { stream: Stream; schedule: Schedule; own?: Connection } | undefined;
  let attemptAt = 0;
  let isRiding = false;
  let hasOffer = false;
  let stopped = false;

  function tellRider(connection: Connection | undefined, hasUntoldFailure = false): void {
    if (ownCarrier) Object.assign(ownCarrier, { connection, hasUntoldFailure }).wakeRider();
  }

  function retryIn(pauseMs: number): void {
    // The two routes over the overlay get their head starts first.
    attemptAt = performance.now() + pauseMs + (isCut() && !isRiding ? 2 * target.timings.routeStaggerMs : 0);
    wake();
  }

  function open(connection: Connection, carried: boolean): void {
    const openedAt = performance.now();
    const schedule = createSchedule(place, conditions, openedAt);
    const own = carried ? undefined : connection;
    isRiding = false;
    hasOffer = false;
    // A real agent closes it once the new stream is accepted, a moment later.
    const replaced = session?.own;

    function onMessage({ message }: ExchangeResponse): void {
      if (session?.stream !== stream) return;
      isRiding = carried;
      replaced?.close();
      wake();
      if (message.case === 'plan') {
        counts.planUpdates++;
        backoff.spreadOver(message.value.reconnectWithinMs);
        schedule.update(message.value, performance.now());
      } else if (message.case === 'task') {
        counts.taskProbes += message.value.probes.length;
        schedule.runTask(message.value, performance.now());
      } else if (message.case === 'carrier') {
        hasOffer = !carried && !ownCarrier;
      }
    }

    function onEnd(): void {
      counts.streams--;
      counts.connections -= +!carried;
      own?.close();
      if (session?.stream !== stream) return;
      counts.streamsLost++;
      session = undefined;
      tellRider(undefined);
      retryIn(backoff.afterStream(performance.now() - openedAt));
    }

    const stream = connection.openStream(target.token, onMessage, onEnd);
    session = { stream, schedule, own };
    counts.streamsOpened++;
    counts.streams++;
    counts.connections += +!carried;
    const route = isCut() ? Route.AGGREGATOR_HOST : Route.POD;
    stream.send({ case: 'hello', value: { route, facts, carried, carrierKey } });
    tellRider(connection);
    wake();
  }

  async function attempt(): Promise<void> {
    attemptAt = NEVER;
    counts.attempts++;
    counts.attemptsUnderWay++;
    const connection = await raceRoutes(ROUTES[place.network], target);
    counts.attemptsUnderWay--;
    if (connection) return stopped ? connection.close() : open(connection, false);
    tellRider(undefined, true);
    retryIn(isRiding ? target.timings.backoffMinMs : backoff.afterNoRoute());
  }

  /** Gives the time to look again, if it does not have to wait for something else. */
  function search(now: number): number {
    if (now < attemptAt) return attemptAt;
    if (isRiding && carrier?.connection) {
      open(carrier.connection, true);
      return now;
    }
    if (isRiding && !carrier?.hasUntoldFailure) return NEVER;
    if (counts.attemptsUnderWay >= MAX_ATTEMPTS_UNDER_WAY) return now + jitter(QUEUE_LOOK_MS, 0, 1);
    if (isRiding && carrier) carrier.hasUntoldFailure = false;
    void attempt();
    return NEVER;
  }

  return {
    step(now) {
      if (stopped) return NEVER;
      if (!session) return search(now);
      if (hasOffer && carrier?.connection) open(carrier.connection, true);
      const { report, pings, wakeAt } = session.schedule.step(now);
      if (report) session.stream.send({ case: 'report', value: report });
      if (pings) session.own?.ping();
      return wakeAt;
    },
    blackhole: () => session?.own?.blackhole(),
    stop() {
      stopped = true;
      session?.stream.send({ case: 'goodbye', value: {} });
    },
  };
}
