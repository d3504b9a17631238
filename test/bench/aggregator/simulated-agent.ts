// One agent as the aggregator sees it, after agent/uplink/uplink.ts.
import { jitter } from '../../../agent/jitter.ts';
import { DEFAULT_TIMINGS } from '../../../agent/timings.ts';
import { Route } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { DNS_SERVICE, DOMAIN, ECHO_PORT, NAMESPACE, SEARCH_DOMAIN, UPSTREAM } from './layout.ts';
import { type Conditions, identityOf, type Place } from './results.ts';
import { createSchedule, type Schedule } from './schedule.ts';
import { openStream, type Stream, type StreamOptions } from './stream.ts';

export interface Counts {
  planUpdates: number;
  taskProbes: number;
  attempts: number;
  streamsLost: number;
}

export interface SimulatedAgent {
  step(now: number): void;
  blackhole(): void;
  stop(): void;
}

const RESOLV_CONF = {
  pod: `search ${NAMESPACE}.svc.${DOMAIN} svc.${DOMAIN} ${DOMAIN} ${SEARCH_DOMAIN}\nnameserver ${DNS_SERVICE}\noptions ndots:5\n`,
  host: `search ${SEARCH_DOMAIN}\nnameserver ${UPSTREAM}\n`,
};
const { backoffMinMs, backoffMaxMs, routeStaggerMs } = DEFAULT_TIMINGS;

export function createSimulatedAgent(
  place: Place,
  conditions: Conditions,
  target: Pick<StreamOptions, 'port' | 'serverName' | 'secureContext' | 'token'>,
  counts: Counts,
  firstAttemptAt: number,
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
  let attemptAt = firstAttemptAt;
  let backoffMs = backoffMinMs;
  let reconnectWithinMs = 0;

  function attempt(): void {
    let openedAt = Number.POSITIVE_INFINITY;
    counts.attempts++;
    stream = openStream({
      ...target,
      onOpen() {
        openedAt = performance.now();
        schedule = createSchedule(place, conditions, openedAt);
        stream?.send({ case: 'hello', value: { route: isCut() ? Route.AGGREGATOR_HOST : Route.POD, facts } });
      },
      onMessage({ message }) {
        if (message.case === 'plan') {
          counts.planUpdates++;
          reconnectWithinMs = message.value.reconnectWithinMs;
          schedule?.update(message.value, performance.now());
        } else if (message.case === 'task') {
          counts.taskProbes += message.value.probes.length;
          schedule?.runTask(message.value, performance.now());
        }
      },
      onEnd() {
        const now = performance.now();
        if (now - openedAt > backoffMaxMs) backoffMs = backoffMinMs;
        const pauseMs = schedule
          ? jitter(backoffMs, 0.5, 1)
          : Math.max(jitter(backoffMs, 0.5, 1), jitter(reconnectWithinMs, 0, 1));
        // The two routes over the overlay get their head starts first.
        attemptAt = now + pauseMs + (isCut() ? 2 * routeStaggerMs : 0);
        backoffMs = Math.min(2 * backoffMs, backoffMaxMs);
        if (schedule) counts.streamsLost++;
        stream = undefined;
        schedule = undefined;
      },
    });
  }

  return {
    step(now) {
      if (!stream && now >= attemptAt) attempt();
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
