// Probes that wait for a budget, in one line for each, so that a spent budget holds up only its own.
import { greatest } from '../basics/collections.ts';
import type { Probe } from '../probes/probe.ts';
import { limitsOf, type Rates } from './budget.ts';

const STARTS_PER_TURN = 1000;

export interface WaitingLines<Item> {
  add(item: Item, probe: Probe): void;
  size(): number;
  /** How long the budgets need for them all. */
  seconds(): number;
  /** Offers the front of each line to `take`, until it refuses. */
  serve(take: (item: Item) => boolean): void;
}

export function createWaitingLines<Item>(rates: Rates): WaitingLines<Item> {
  const lines = new Map<string, { limits: [string, number][]; items: Item[] }>();
  return {
    add(item, probe) {
      const limits = limitsOf(probe, rates);
      const key = limits.at(-1)?.[0] ?? '';
      const line = lines.get(key) ?? { limits, items: [] };
      lines.set(key, line);
      line.items.push(item);
    },
    size: () => [...lines.values()].reduce((sum, { items }) => sum + items.length, 0),
    seconds() {
      const seconds = new Map<string, number>();
      for (const { limits, items } of lines.values())
        for (const [key, rate] of limits) seconds.set(key, (seconds.get(key) ?? 0) + items.length / rate);
      return greatest([0, ...seconds.values()]);
    },
    serve(take) {
      // Addresses share a budget, and the one with the most hosts must not be left until last.
      for (const [key, { items }] of [...lines].sort(([, a], [, b]) => b.items.length - a.items.length)) {
        const refused = items.findIndex((item, index) => index >= STARTS_PER_TURN || !take(item));
        if (refused < 0) lines.delete(key);
        else items.splice(0, refused);
      }
    },
  };
}
