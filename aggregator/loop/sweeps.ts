import type { SweepRequest } from '../plan/focus.ts';
import { createBudget } from './budget.ts';
import type { Assessment } from './monitor.ts';
import { SWEEP_BURST_SECONDS, sweep } from './sweep.ts';
import type { World } from './world.ts';

export const MAX_CONCURRENT_SWEEPS = 4;

/** Undefined while the most sweeps that may run at once are running. */
export type StartSweep = (request: SweepRequest) => Promise<Assessment> | undefined;

/** All sweeps draw on one budget, so that a crowd of worried people cannot deepen an outage. */
export function createSweeps(world: World): StartSweep {
  const budget = createBudget(SWEEP_BURST_SECONDS);
  let running = 0;
  return (request) => {
    if (running >= MAX_CONCURRENT_SWEEPS) return undefined;
    running++;
    return sweep(world, request, budget).finally(() => running--);
  };
}
