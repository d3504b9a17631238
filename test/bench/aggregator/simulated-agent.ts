// One agent as the aggregator sees it, after agent/uplink/uplink.ts.
import { jitter } from '../../../agent/basics/jitter.ts';
import { createBackoff } from '../../../agent/uplink/backoff.ts';
import { Route } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { DNS_SERVICE, DOMAIN, ECHO_PORT, NAMESPACE, SEARCH_DOMAIN, UPSTREAM } from './layout.ts';
import { type Conditions, identityOf, type Place } from './results.ts';
import { createSchedule, type Schedule } from './schedule.ts';
import { raceStreams, type Stream, type StreamOptions } from './stream.ts';

export interface Counts {
  planUpdates: number;
  taskProbes: number;
  attempts: number;
  attemptsUnderWay: number;
  streamsOpened: number;
  streamsLost: number;
}

export interface SimulatedAgent {
  /** Gives the time of its next step. */
  step(now: number): number;
  blackhole(): void;
  stop(): void;
}

/** With more, one process could not keep the time that thousands of agents each keep for themselves. */
const MAX_ATTEMPTS_UNDER_WAY = 128;

const QUEUE_LOOK_MS = 2000;
const ROUTES = { pod: 4, host: 3 };
export const RESOLV_CONF = {
  pod: `search ${NAMESPACE}.svc.${DOMAIN} svc.${DOMAIN} ${DOMAIN} ${SEARCH_DOMAIN}\nnameserver ${DNS_SERVICE}\noptions ndots:5\n`,
  host: `search ${SEARCH_DOMAIN}\nnameserver ${UPSTREAM}\n`,
};

export function createSimulatedAgent(
  place: Place,
  conditions: Conditions,
  target: Pick<StreamOptions, 'port' | 'serverName' | 'secureContext' | 'token' | 'timings'>,
  counts: Counts,
  wake: () => void,
): SimulatedAgent {
  const facts = {
    resolvConf: RESOLV_CONF[place.network],
    hostsFile: '127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n',
    echoPort: ECHO_PORT,
    probeLevel: 2,
    identity: identityOf(place),
    mtu: 1450,
  };
  const isCut = (): boolean => place.network === 'pod' && conditions.cut === place.index;
  let stream: Stream | undefined;
  let schedule: Schedule | undefined;
  let attemptAt = 0;
  let stopped = false;
  const backoff = createBackoff(target.timings);

  function attempt(): void {
    let openedAt = 0;
    counts.attempts++;
    counts.attemptsUnderWay++;
    stream = raceStreams(ROUTES[place.network], {
      ...target,
      onOpen() {
        counts.attemptsUnderWay--;
        counts.streamsOpened++;
        openedAt = performance.now();
        schedule = createSchedule(place, conditions, openedAt);
        stream?.send({ case: 'hello', value: { route: isCut() ? Route.AGGREGATOR_HOST : Route.POD, facts } });
        wake();
      },
      onMessage({ message }) {
        wake();
        if (message.case === 'plan') {
          counts.planUpdates++;
          backoff.spreadOver(message.value.reconnectWithinMs);
          schedule?.update(message.value, performance.now());
        } else if (message.case === 'task') {
          counts.taskProbes += message.value.probes.length;
          schedule?.runTask(message.value, performance.now());
        }
      },
      onEnd() {
        if (!schedule) counts.attemptsUnderWay--;
        const now = performance.now();
        const pauseMs = schedule ? backoff.afterStream(now - openedAt) : backoff.afterNoRoute();
        // The two routes over the overlay get their head starts first.
        attemptAt = now + pauseMs + (isCut() ? 2 * target.timings.routeStaggerMs : 0);
        if (schedule) counts.streamsLost++;
        stream = undefined;
        schedule = undefined;
        wake();
      },
    });
  }

  return {
    step(now) {
      if (stopped) return Number.POSITIVE_INFINITY;
      if (!stream && now < attemptAt) return attemptAt;
      if (!stream && counts.attemptsUnderWay >= MAX_ATTEMPTS_UNDER_WAY) return now + jitter(QUEUE_LOOK_MS, 0, 1);
      if (!stream) attempt();
      const { report, wakeAt = Number.POSITIVE_INFINITY } = schedule?.step(now) ?? {};
      if (report) stream?.send({ case: 'report', value: report });
      return wakeAt;
    },
    blackhole: () => stream?.blackhole(),
    stop() {
      stopped = true;
      stream?.send({ case: 'goodbye', value: {} });
      setImmediate(() => stream?.close());
    },
  };
}
