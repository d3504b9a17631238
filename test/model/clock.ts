import { addTo } from '../../core/basics/collections.ts';

export interface Clock {
  now(): number;
  after(ms: number, action: () => void): void;
  /** Runs what is due, in order, each at its own time. */
  advance(ms: number): void;
}

export function createClock(start: number): Clock {
  const due = new Map<number, (() => void)[]>();
  let now = 0;
  return {
    now: () => start + now,
    after: (ms, action) => addTo(due, now + Math.round(ms), action),
    advance(ms) {
      for (const end = now + ms; ; now++) {
        const actions = due.get(now);
        if (actions) {
          for (const action of actions) action();
          due.delete(now);
        }
        if (now >= end) return;
      }
    },
  };
}
