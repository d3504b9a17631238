/** Until a plan names one. */
const DEFAULT_GAP_MS = 100;

/** Its times are those of the schedule's clock, which moves by one period on each beat. */
export interface Rotation<Item> {
  /** These go before all that were added earlier, in the order given. */
  addFirst(items: Item[]): void;
  /** Puts an item at the back, to rest until `notBeforeMs`. */
  rest(item: Item, notBeforeMs: number): void;
  remove(item: Item): void;
  setGap(gapMs: number): void;
  gapMs(): number;
  /** Takes out the items whose turn it is. Turns that nobody used are kept for one period at most. */
  take(nowMs: number, periodMs: number): Item[];
}

/** Gives items turns, one for each gap that has passed. */
export function createRotation<Item>(): Rotation<Item> {
  let fresh = new Set<Item>();
  const restingUntilMs = new Map<Item, number>();
  let gapMs = DEFAULT_GAP_MS;
  let lastTurnMs = Number.NEGATIVE_INFINITY;

  function remove(item: Item): void {
    fresh.delete(item);
    restingUntilMs.delete(item);
  }

  function* ready(nowMs: number): Iterable<Item> {
    yield* fresh;
    for (const [item, notBeforeMs] of restingUntilMs) if (notBeforeMs <= nowMs) yield item;
  }

  return {
    addFirst(items) {
      if (items.length > 0) fresh = new Set([...items, ...fresh]);
    },
    rest: (item, notBeforeMs) => void restingUntilMs.set(item, notBeforeMs),
    remove,
    setGap(newGapMs) {
      gapMs = newGapMs;
    },
    gapMs: () => gapMs,
    take(nowMs, periodMs) {
      const taken: Item[] = [];
      for (const item of ready(nowMs)) {
        const turnMs = Math.max(lastTurnMs + gapMs, nowMs - periodMs + 1);
        if (turnMs > nowMs) break;
        lastTurnMs = turnMs;
        remove(item);
        taken.push(item);
      }
      return taken;
    },
  };
}
