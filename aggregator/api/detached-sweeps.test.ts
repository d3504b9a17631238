import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createDetachedSweeps, UNWATCHED_MS } from './detached-sweeps.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('a sweep runs while someone asks after it, and is ended once nobody does', async () => {
  const detached = createDetachedSweeps();
  const signals = [];
  detached.add('a', (signal) => new Promise(() => signals.push(signal)));
  for (let asked = 0; asked < 3; asked++) {
    await vi.advanceTimersByTimeAsync(UNWATCHED_MS - 1);
    expect([detached.ask('a'), signals[0].aborted]).toEqual(['running', false]);
  }
  await vi.advanceTimersByTimeAsync(UNWATCHED_MS);
  expect([detached.ask('a'), signals[0].aborted]).toEqual([undefined, true]);
});

test('it keeps four reports, and the evidence of the last', async () => {
  const detached = createDetachedSweeps();
  for (const id of 'abcde') {
    detached.add(id, async () => ({ report: id, swept: id }));
    await vi.advanceTimersByTimeAsync(1);
  }
  const kept = [undefined, { report: 'b' }, { report: 'c' }, { report: 'd' }, { report: 'e', swept: 'e' }];
  expect([...'abcde'].map(detached.ask)).toEqual(kept);
});
