import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { fetchAll } from './fetch-all.ts';
import { createRateLimit } from './rate-limit.ts';
import { createZoneCache } from './zone-cache.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('one address gets a burst, then a bounded queue, and holds up no other', () => {
  const book = createRateLimit();
  const waits = Array.from({ length: 400 }, () => book('a'));
  expect([waits[49], waits[50], waits[299], waits[300], book('b')]).toEqual([0, 20, 5000, undefined, 0]);
  vi.advanceTimersByTime(6000);
  expect(book('a')).toBe(0);
});

test('zones are kept for their TTL, a minute at most, and not without number', () => {
  const zones = createZoneCache();
  zones.set('short', { ttlSeconds: 5 });
  zones.set('long', { ttlSeconds: 86_400 });
  vi.advanceTimersByTime(59_000);
  expect([zones.get('short'), zones.get('long')]).toEqual([undefined, { ttlSeconds: 86_400 }]);
  vi.advanceTimersByTime(1000);
  expect(zones.get('long')).toBeUndefined();
  for (let index = 0; index <= 1024; index++) zones.set(`${index}`, { ttlSeconds: 5 });
  expect([zones.get('0'), zones.get('1')]).toEqual([undefined, { ttlSeconds: 5 }]);
});

test('fetches start before a slow source answers, and are eight at most, in order, with no repeats', async () => {
  let answer = (_addresses) => {};
  const slow = new Promise((resolve) => {
    answer = resolve;
  });
  const fetchAt = vi.fn(async (address) => address);
  const all = fetchAll([slow, Promise.resolve([...'abcdefghij'])], fetchAt);
  await vi.advanceTimersByTimeAsync(0);
  expect(fetchAt).toHaveBeenCalledTimes(6);
  answer([...'xbyz']);
  expect((await all).join('')).toBe('xbyacdef');
  expect(fetchAt).toHaveBeenCalledTimes(8);
});
