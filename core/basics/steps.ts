/** Yields wherever it may be interrupted. */
export type Steps<T = void> = Generator<void, T, void>;

const ITEMS_PER_STEP = 1000;

export function atOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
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

export function* mapInSteps<Item, T>(items: Iterable<Item>, make: (item: Item, index: number) => T): Steps<T[]> {
  const results: T[] = [];
  yield* visit(items, (item) => results.push(make(item, results.length)));
  return results;
}
