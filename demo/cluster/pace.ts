// Periods shrink by one factor, so that the staged cluster keeps the proportions of a real one.
import { DEFAULT_TIMINGS, type Timings } from '../../agent/basics/timings.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../core/cluster/settings.ts';

/** A reply has 500 ms. An agent discounts a wait in which it stalled for 250 ms, so load gives no false timeout. */
export const SPEED_UP = 4;

const scaled = (realMs: number): number => Math.round(realMs / SPEED_UP);

export const SETTINGS: Settings = {
  ...DEFAULT_SETTINGS,
  roundMs: scaled(DEFAULT_SETTINGS.roundMs),
  timeoutMs: scaled(DEFAULT_SETTINGS.timeoutMs),
  nodeGraceMs: scaled(DEFAULT_SETTINGS.nodeGraceMs),
  hostGraceMs: scaled(DEFAULT_SETTINGS.hostGraceMs),
};

/** The limits on a handshake stay whole. TLS costs as much here, and one thread does it for every agent. */
export const TIMINGS: Partial<Timings> = {
  routeStaggerMs: scaled(DEFAULT_TIMINGS.routeStaggerMs),
  keepaliveMs: scaled(DEFAULT_TIMINGS.keepaliveMs),
  keepaliveTimeoutMs: scaled(DEFAULT_TIMINGS.keepaliveTimeoutMs),
  backoffMinMs: scaled(DEFAULT_TIMINGS.backoffMinMs),
  backoffMaxMs: scaled(DEFAULT_TIMINGS.backoffMaxMs),
  betterRouteMs: scaled(DEFAULT_TIMINGS.betterRouteMs),
};

export const LEASE_RENEWAL_MS = scaled(10_000);
