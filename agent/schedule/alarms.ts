export interface Alarms<Item> {
  /** Rings at `dueMs` by `performance.now()`, or up to `slackMs` sooner. An item has one alarm at a time. */
  set(item: Item, dueMs: number, slackMs: number): void;
  cancel(item: Item): void;
}

interface Slot<Item> {
  atMs: number;
  items: Set<Item>;
  timer: NodeJS.Timeout;
}

/** Alarms that fall close together share one timer, since waking up costs more than a probe does. */
export function createAlarms<Item>(ring: (item: Item) => void): Alarms<Item> {
  const slotByTime = new Map<number, Slot<Item>>();
  const slotByItem = new Map<Item, Slot<Item>>();

  function openSlot(atMs: number): Slot<Item> {
    const items = new Set<Item>();
    const ringAll = (): void => {
      slotByTime.delete(atMs);
      for (const item of items) {
        slotByItem.delete(item);
        ring(item);
      }
    };
    const slot = { atMs, items, timer: setTimeout(ringAll, Math.max(1, atMs - performance.now())) };
    slotByTime.set(atMs, slot);
    return slot;
  }

  return {
    set(item, dueMs, slackMs) {
      const atMs = dueMs - (dueMs % slackMs);
      const slot = slotByTime.get(atMs) ?? openSlot(atMs);
      slot.items.add(item);
      slotByItem.set(item, slot);
    },
    cancel(item) {
      const slot = slotByItem.get(item);
      if (!slot) return;
      slotByItem.delete(item);
      slot.items.delete(item);
      if (slot.items.size > 0) return;
      clearTimeout(slot.timer);
      slotByTime.delete(slot.atMs);
    },
  };
}
