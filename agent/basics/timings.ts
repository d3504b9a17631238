/** How patient an agent is. The demo and the tests scale these down. */
export interface Timings {
  /** The head start of each route over the next: enough for a healthy one to win, TLS included. */
  routeStaggerMs: number;
  /** For a route's handshakes and full-size exchange. Allows for one lost SYN. */
  routeCheckMs: number;
  /** About the longest time between pings. With the wait below, a dead route is noticed in about 5 s. */
  keepaliveMs: number;
  keepaliveTimeoutMs: number;
  /** The first pause before trying again. It doubles up to the cap. */
  backoffMinMs: number;
  /** Low, so that an agent is back within about 10 s of a cut's end, even behind its host agent. */
  backoffMaxMs: number;
  /** How often an agent on a worse route tries the better ones. */
  betterRouteMs: number;
  /** How long a relay holds a caller that says nothing, or while its own uplink is down. Under the route check. */
  relayWaitMs: number;
  /** Pings cross a live pipe every few seconds, so one that is quiet for this long is dead. */
  relayIdleMs: number;
  /** How often a port that was taken is tried again. */
  listenRetryMs: number;
  /** How long a stopping agent waits for its goodbye to arrive. */
  goodbyeMs: number;
}

export const DEFAULT_TIMINGS: Timings = {
  routeStaggerMs: 300,
  routeCheckMs: 3000,
  keepaliveMs: 2500,
  keepaliveTimeoutMs: 2500,
  backoffMinMs: 250,
  backoffMaxMs: 2000,
  betterRouteMs: 30_000,
  relayWaitMs: 2500,
  relayIdleMs: 20_000,
  listenRetryMs: 10_000,
  goodbyeMs: 2000,
};

/** The longest time without a ping. Where `keepaliveMs` is a round, the next round's report comes first and brings one. */
export function pingGapMs({ keepaliveMs }: Timings): number {
  return Math.round(keepaliveMs * 1.1);
}

// Pings must still come well within a relay's idle time.
const MAX_SLOWDOWN = 4;

/** As the directory of a large cluster asks. */
export function slowedDown(timings: Timings, slowdown: number): Timings {
  const times = Math.min(Math.max(slowdown, 1), MAX_SLOWDOWN);
  const { routeStaggerMs, routeCheckMs, keepaliveMs } = timings;
  return {
    ...timings,
    routeStaggerMs: routeStaggerMs * times,
    routeCheckMs: routeCheckMs * times,
    keepaliveMs: keepaliveMs * times,
  };
}
