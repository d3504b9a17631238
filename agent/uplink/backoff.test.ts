import { afterEach, expect, test, vi } from 'vitest';
import { DEFAULT_TIMINGS } from '../basics/timings.ts';
import { createBackoff } from './backoff.ts';

afterEach(() => vi.restoreAllMocks());

function start(withinMs, random) {
  vi.spyOn(Math, 'random').mockReturnValue(random);
  const backoff = createBackoff(DEFAULT_TIMINGS);
  backoff.spreadOver(withinMs);
  return backoff;
}

test.each([0, 24, 2000])('a spread of %i ms leaves the usual doubling alone', (withinMs) => {
  const backoff = start(withinMs, 1);
  expect(Array.from({ length: 5 }, backoff.afterNoRoute)).toEqual([250, 500, 1000, 2000, 2000]);
  expect([backoff.afterStream(10), backoff.afterStream(10_000)]).toEqual([2000, 250]);
});

test('a large fleet is prompt after each stream, and spread only once no route works', () => {
  const backoff = start(24_000, 0.5);
  for (let stream = 0; stream < 2; stream++) {
    expect([backoff.afterStream(10_000), backoff.afterNoRoute()]).toEqual([187.5, 12_000]);
  }
});

test('a spread pause is at most a minute, and never nothing', () => {
  expect(start(0xffff_ffff, 1).afterNoRoute()).toBe(60_000);
  expect(start(24_000, 0).afterNoRoute()).toBe(125);
});
