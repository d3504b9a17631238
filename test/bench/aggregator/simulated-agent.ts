// One agent as the aggregator sees it, after agent/uplink/uplink.ts.
import { DEFAULT_TIMINGS } from '../../../agent/timings.ts';
import { createBackoff } from '../../../agent/uplink/backoff.ts';
import { Route } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { DNS_SERVICE, DOMAIN, ECHO_PORT, NAMESPACE, SEARCH_DOMAIN, UPSTREAM } from './layout.ts';
import { type Conditions, identityOf, type Place } from './results.ts';
import { createSchedule, type Schedule } from './schedule.ts';
import { openStream, type Stream, type StreamOptions } from './stream.ts';

export interface Counts {
  planUpdates: number;
  taskProbes: number;
  attempts: number;
  /** Under way, of agents that have never been connected. */
  firstAttempts: number;
  streamsLost: number;
}

export interface SimulatedAgent {
  step(now: number): void;
  blackhole(): void;
  stop(): void;
}

/** A DaemonSet's pods start in turn. Later attempts have no such limit. */
const MAX_FIRST_ATTEMPTS = 64;

const RESOLV_CONF = {
  pod: `search ${NAMESPACE}.svc.${DOMAIN} svc.${DOMAIN} ${DOMAIN} ${SEARCH_DOMAIN}\nnameserver ${DNS_SERVICE}\noptions ndots:5\n`,
  host: `search ${SEARCH_DOMAIN}\nnameserver ${UPSTREAM}\n`,
};

export function createSimulatedAgent(
  place: Place,
  conditions: Conditions,
  target: Pick<StreamOptions, 'port' | 'serverName' | 'secureContext' | 'token'>,
  counts: Counts,
): SimulatedAgent {
  const facts = {
    resolvConf: RESOLV_CONF[place.network],
    hostsFile: '127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n',
    echoPort: ECHO_PORT,
    probeLevel: 1,
    identity: identityOf(place),
    mtu: 1450,
  };
  const isCut = (): boolean => place.network === 'pod' && conditions.cut === place.index;
  let stream: Stream | undefined;
  let schedule: Schedule | undefined;
  let attemptAt = 0;
  let isNew = true;
  const backoff = createBackoff(DEFAULT_TIMINGS);

  function attempt(): void {
    let openedAt = 0;
    counts.attempts++;
    if (isNew) counts.firstAttempts++;
    stream = openStream({
      ...target,
      onOpen() {
        if (isNew) counts.firstAttempts--;
        isNew = false;
        openedAt = performance.now();
        schedule = createSchedule(place, conditions, openedAt);
        stream?.send({ case: 'hello', value: { route: isCut() ? Route.AGGREGATOR_HOST : Route.POD, facts } });
      },
      onMessage({ message }) {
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
        if (isNew) counts.firstAttempts--;
        const now = performance.now();
        const pauseMs = schedule ? backoff.afterStream(now - openedAt) : backoff.afterNoRoute();
        // The two routes over the overlay get their head starts first.
        attemptAt = now + pauseMs + (isCut() ? 2 * DEFAULT_TIMINGS.routeStaggerMs : 0);
        if (schedule) counts.streamsLost++;
        stream = undefined;
        schedule = undefined;
      },
    });
  }

  return {
    step(now) {
      if (!stream && now >= attemptAt && !(isNew && counts.firstAttempts >= MAX_FIRST_ATTEMPTS)) attempt();
      const value = schedule?.step(now);
      if (value) stream?.send({ case: 'report', value });
    },
    blackhole: () => stream?.blackhole(),
    stop() {
      stream?.send({ case: 'goodbye', value: {} });
      setImmediate(() => stream?.close());
    },
  };
}
