import { expect, onTestFinished, test, vi } from 'vitest';
import { createLoopDelay } from './loop-delay.ts';

test('sees a stall while a probe is under way, and keeps no timer at other times', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => {
    now.mockRestore();
    vi.useRealTimers();
  });
  const delay = createLoopDelay();
  await delay.during(async () => now.mockReturnValue(400));
  expect([delay.takeMs(), vi.getTimerCount()]).toEqual([350, 0]);
  now.mockReturnValue(5000);
  await delay.during(async () => {});
  expect(delay.takeMs()).toBe(0);
});
