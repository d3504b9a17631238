import { expect, onTestFinished, test, vi } from 'vitest';
import { createSourceLimit } from './source-limit.ts';

test('one address gets 32 connections at once and then two a second, and takes none from another', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const mayConnect = createSourceLimit();
  const granted = (address) => Array.from({ length: 100 }, () => mayConnect(address)).filter(Boolean).length;
  expect([granted('a'), granted('b')]).toEqual([32, 32]);
  vi.advanceTimersByTime(1000);
  expect(granted('a')).toBe(2);
});
