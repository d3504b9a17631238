// Long work in a large cluster is written as a generator, so that the agents' pings are answered meanwhile.
import { setImmediate as yieldToIo } from 'node:timers/promises';

/** Yields wherever it may be interrupted. */
export type Steps<T = void> = Generator<void, T, void>;

const SLICE_MS = 20;
const ITEMS_PER_STEP = 1000;

export function atOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Lets other work in whenever a slice of time is used up. Short work is not interrupted. */
export async function inSlices<T>(steps: Steps<T>): Promise<T> {
  for (let sliceStart = performance.now(); ; ) {
    const step = steps.next();
    if (performance.now() - sliceStart >= SLICE_MS) {
      await yieldToIo();
      sliceStart = performance.now();
    }
    if (step.done) return step.value;
  }
}

export function* visit<Item>(items: Iterable<Item>, work: (item: Item) => void): Steps {
  let visited = 0;
  for (const item of items) {
    work(item);
    if (++visited % ITEMS_PER_STEP === 0) yield;
  }
}
