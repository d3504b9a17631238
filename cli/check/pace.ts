import type { Budget } from '../../core/loop/budget.ts';

/** Bounds the open sockets. */
export const NAMES_AT_ONCE = 100;
/** A sweep ticks ten times a second, and a larger burst would overflow a small resolver's queue. */
const NAMES_PER_TICK = 5;

export interface Pace {
  budget: Budget;
  /** To be called when a name's probe has ended. */
  release(): void;
}

/** Every name has its first turn before any is repeated, so that failing ones cannot keep the rest waiting. */
export function createPace(names: number): Pace {
  const begun = new Set<string>();
  let running = 0;
  let tick = { at: 0, starts: 0 };
  return {
    budget({ kind, id }, now) {
      if (kind !== 'host') return true;
      if (tick.at !== now) tick = { at: now, starts: 0 };
      if (running >= NAMES_AT_ONCE || tick.starts >= NAMES_PER_TICK) return false;
      if (begun.has(id) && begun.size < names) return false;
      begun.add(id);
      running++;
      tick.starts++;
      return true;
    },
    release() {
      running--;
    },
  };
}
