import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { startDeadline } from './deadline.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test.each([
  [0, Reason.TIMEOUT],
  [100, Reason.TIMEOUT],
  [600, Reason.STALLED],
])('a pause of %i ms in the middle of the wait', async (pauseMs, reason) => {
  const { expiry } = startDeadline(5000);
  await vi.advanceTimersByTimeAsync(1000);
  const now = performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => now() + pauseMs);
  await vi.runAllTimersAsync();
  expect((await expiry).reason).toBe(reason);
});

test('a cancelled run is not blamed on the network', async () => {
  const controller = new AbortController();
  const { expiry } = startDeadline(5000, controller.signal);
  controller.abort();
  expect((await expiry).reason).toBe(Reason.LOCAL_ERROR);
});

test('a stall after the last timer still counts', async () => {
  vi.useRealTimers();
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const { expiry } = startDeadline(1);
  clock.mockReturnValueOnce(1).mockReturnValue(500);
  expect((await expiry).reason).toBe(Reason.STALLED);
});

test('a signal that is already aborted cancels at once', async () => {
  const { expiry, clear } = startDeadline(60_000, AbortSignal.abort());
  expect((await expiry.finally(clear)).detail).toBe('cancelled');
});
