import { setImmediate as yieldToIo } from 'node:timers/promises';
import type { Steps } from '../../core/basics/steps.ts';

const SLICE_MS = 20;

/** Lets other work in whenever a slice of time is used up. Short work is not interrupted. */
export async function inSlices<T>(steps: Steps<T>, sliceMs: number = SLICE_MS): Promise<T> {
  for (let sliceStart = performance.now(); ; ) {
    const step = steps.next();
    if (performance.now() - sliceStart >= sliceMs) {
      await yieldToIo();
      sliceStart = performance.now();
    }
    if (step.done) return step.value;
  }
}
