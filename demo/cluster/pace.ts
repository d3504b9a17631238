// Every period shrinks by one factor, so that the staged cluster keeps the proportions of a real one.
import { DEFAULT_TIMINGS, type Timings } from '../../agent/timings.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../aggregator/settings.ts';

/** Leaves a reply 500 ms. An agent discounts a wait in which it stalled for 250 ms, so a busy machine loses none. */
export const SPEED_UP = 4;

const scaled = (realMs: number): number => Math.round(realMs / SPEED_UP);

export const SETTINGS: Settings = {
  ...DEFAULT_SETTINGS,
  roundMs: scaled(DEFAULT_SETTINGS.roundMs),
  timeoutMs: scaled(DEFAULT_SETTINGS.timeoutMs),
  nodeGraceMs: scaled(DEFAULT_SETTINGS.nodeGraceMs),
};

export const TIMINGS: Partial<Timings> = Object.fromEntries(
  Object.entries(DEFAULT_TIMINGS).map(([name, realMs]) => [name, scaled(realMs)]),
);

export const LEASE_RENEWAL_MS = scaled(10_000);
