import { getEventListeners } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { race } from './race.ts';

const STAGGER_MS = 100;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

/** Each attempt hangs until the test settles it. */
function start(entrants, stop = new AbortController()) {
  const attempts = {};
  const discarded = [];
  const result = race(entrants, {
    attempt: (entrant, over) =>
      new Promise((resolve, fail) => {
        attempts[entrant] = { win: () => resolve(entrant), fail, over };
      }),
    staggerMs: STAGGER_MS,
    discard: (late) => discarded.push(late),
    signal: stop.signal,
  });
  return { attempts, started: () => Object.keys(attempts).join(''), discarded, result, stop };
}

test('each entrant has its head start, which a failure cuts short', async () => {
  const { attempts, started } = start(['a', 'b', 'c', 'd']);
  await pass(STAGGER_MS - 1);
  expect(started()).toBe('a');
  await pass(1);
  expect(started()).toBe('ab');
  await pass(STAGGER_MS / 2);
  attempts.a.fail('refused');
  await pass();
  expect(started()).toBe('abc');
  await pass(STAGGER_MS - 1);
  expect(started()).toBe('abc');
  await pass(1);
  expect(started()).toBe('abcd');
});

test('the first success aborts the others, starts no more, and leaves no timer or listener', async () => {
  const { attempts, started, result, stop } = start(['a', 'b', 'c']);
  await pass(STAGGER_MS);
  expect(attempts.a.over.aborted).toBe(false);
  attempts.b.win();
  expect(await result).toEqual({ winner: 'b' });
  expect(attempts.a.over.aborted).toBe(true);
  attempts.a.fail('aborted');
  await pass();
  expect([started(), vi.getTimerCount(), getEventListeners(stop.signal, 'abort')]).toEqual(['ab', 0, []]);
});

test('of two that succeed together, the second is discarded', async () => {
  const { attempts, discarded, result } = start(['a', 'b']);
  await pass(STAGGER_MS);
  attempts.a.win();
  attempts.b.win();
  await pass();
  expect([await result, discarded]).toEqual([{ winner: 'a' }, ['b']]);
});

test('it waits for the slowest, and lists the failures as they happened', async () => {
  const { attempts, result } = start(['a', 'b']);
  await pass(STAGGER_MS);
  attempts.b.fail('refused');
  await pass(10 * STAGGER_MS);
  attempts.a.fail('timed out');
  expect((await result).failures).toEqual([
    { entrant: 'b', error: 'refused' },
    { entrant: 'a', error: 'timed out' },
  ]);
});

test('an abort ends it with the failures so far, and a later success is discarded', async () => {
  const { attempts, started, discarded, result, stop } = start(['a', 'b', 'c']);
  attempts.a.fail('refused');
  await pass();
  stop.abort();
  expect(await result).toEqual({ failures: [{ entrant: 'a', error: 'refused' }] });
  expect(attempts.b.over.aborted).toBe(true);
  attempts.b.win();
  await pass(10 * STAGGER_MS);
  expect([started(), discarded]).toEqual(['ab', ['b']]);
});

test('nothing starts after an abort, or with no entrants', async () => {
  const stop = new AbortController();
  stop.abort();
  for (const { started, result } of [start(['a'], stop), start([])])
    expect([await result, started()]).toEqual([{ failures: [] }, '']);
});
