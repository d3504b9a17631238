import { jitter } from '../basics/jitter.ts';

/** Until a plan names one. */
const DEFAULT_GAP_MS = 100;

export interface Rotation<Item> {
  /** These go before all that were added earlier, in the order given. One with a wait rests that long instead. */
  add(items: Item[], waitMsOf: (item: Item) => number): void;
  remove(item: Item): void;
  /** Puts an item that has had its turn at the back, to rest until `notBeforeMs`. */
  requeue(item: Item, notBeforeMs: number): void;
  setGap(gapMs: number): void;
  stop(): void;
}

/** Gives items turns, one a gap at most, on a single timer. */
export function createRotation<Item>(takeTurn: (item: Item) => void): Rotation<Item> {
  let fresh = new Set<Item>();
  const restingUntilMs = new Map<Item, number>();
  let gapMs = DEFAULT_GAP_MS;
  let lastTurnMs = Number.NEGATIVE_INFINITY;
  let timer: NodeJS.Timeout | undefined;

  /** The first in line that may run, or else the one that may soonest. */
  function next(nowMs: number): [Item, number] | undefined {
    for (const item of fresh) return [item, nowMs];
    let soonest: [Item, number] | undefined;
    for (const entry of restingUntilMs) {
      if (entry[1] <= nowMs) return entry;
      if (!soonest || entry[1] < soonest[1]) soonest = entry;
    }
    return soonest;
  }

  function remove(item: Item): void {
    fresh.delete(item);
    restingUntilMs.delete(item);
  }

  function advance(): void {
    clearTimeout(timer);
    const nowMs = performance.now();
    const candidate = next(nowMs);
    if (!candidate) return;
    const [item, notBeforeMs] = candidate;
    const waitMs = Math.max(notBeforeMs, lastTurnMs + gapMs) - nowMs;
    if (waitMs > 0) {
      timer = setTimeout(advance, Math.ceil(waitMs + jitter(gapMs, 0, 0.05)));
      return;
    }
    lastTurnMs = nowMs;
    remove(item);
    takeTurn(item);
    advance();
  }

  return {
    add(items, waitMsOf) {
      const ready: Item[] = [];
      for (const item of items) {
        const waitMs = waitMsOf(item);
        if (waitMs > 0) restingUntilMs.set(item, performance.now() + waitMs);
        else ready.push(item);
      }
      if (ready.length > 0) fresh = new Set([...ready, ...fresh]);
      advance();
    },
    remove,
    requeue(item, notBeforeMs) {
      restingUntilMs.set(item, notBeforeMs);
      advance();
    },
    setGap(newGapMs) {
      gapMs = newGapMs;
    },
    stop: () => clearTimeout(timer),
  };
}
