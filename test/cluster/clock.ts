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

/** Asks every second until it holds, and returns how long that took. */
export async function eventually(what: string, limitSeconds: number, holds: () => Promise<boolean>): Promise<number> {
  const elapsed = stopwatch();
  while (!(await holds())) {
    if (elapsed() > limitSeconds) throw new Error(`no ${what} within ${limitSeconds} s`);
    await sleep(1);
  }
  return elapsed();
}
