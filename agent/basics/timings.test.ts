import { expect, test } from 'vitest';
import { DEFAULT_TIMINGS, pingGapMs, slowedDown } from './timings.ts';

test('an older directory changes nothing', () => {
  expect(slowedDown(DEFAULT_TIMINGS, 0)).toEqual(DEFAULT_TIMINGS);
});

test('no directory makes pings so rare that a relay closes the pipe', () => {
  const slowest = slowedDown(DEFAULT_TIMINGS, 2 ** 32 - 1);
  expect(slowest.keepaliveMs).toBeGreaterThan(DEFAULT_TIMINGS.keepaliveMs);
  expect(pingGapMs(slowest) + slowest.keepaliveTimeoutMs).toBeLessThan(slowest.relayIdleMs);
});
