import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DEFAULT_TIMINGS, slowedDown } from '../basics/timings.ts';
import { createPinger } from './pinger.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function start(slowdown) {
  const [send, onDead] = [vi.fn((answer) => setTimeout(answer, 1)), vi.fn()];
  return { send, onDead, ...createPinger(slowedDown(DEFAULT_TIMINGS, slowdown), send, onDead) };
}

test.each([
  [1, 20],
  [2, 10],
])('with a slowdown of %i, ten of the longest rounds have %i pings', (slowdown, pings) => {
  const { ping, send } = start(slowdown);
  for (let round = 0; round < 10; round++) {
    ping();
    vi.advanceTimersByTime(5400);
  }
  expect(send).toHaveBeenCalledTimes(pings);
});

test('pings at most once a second, however often it is asked', () => {
  const { ping, send } = start(1);
  for (let ms = 0; ms < 3000; ms += 100) {
    ping();
    vi.advanceTimersByTime(100);
  }
  expect(send).toHaveBeenCalledTimes(3);
});

test('gives up 2.5 s after a ping that gets no answer', () => {
  const { ping, send, onDead } = start(2);
  send.mockImplementation(() => {});
  ping();
  vi.advanceTimersByTime(2499);
  ping();
  expect(onDead).not.toHaveBeenCalled();
  vi.advanceTimersByTime(5);
  expect(onDead).toHaveBeenCalledOnce();
});
