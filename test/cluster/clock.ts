import { setTimeout } from 'node:timers/promises';

const interruption = new AbortController();

/** Makes every wait throw from now on, so that the run unwinds through its clean-ups. */
export const interrupt = () => interruption.abort();
export const isInterrupted = () => interruption.signal.aborted;

export const sleep = (seconds: number) => setTimeout(seconds * 1000, undefined, { signal: interruption.signal });

/** Returns a function that gives the seconds since this call. */
export function stopwatch(): () => number {
  const start = performance.now();
  return () => (performance.now() - start) / 1000;
}
