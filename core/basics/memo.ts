// Lets a plan keep the parts whose inputs have not changed, so that one change in a large cluster costs little.

import { alignWith } from './align.ts';
import { compact } from './collections.ts';
import { atOnce, type Steps } from './steps.ts';

interface Entry {
  key: string;
  inputs: unknown[];
  value: unknown;
  /** The last call of `each` that looked it up. */
  call: number;
}

/** The last call's items, each with its entry and that entry's value at the same place. */
interface Shelf {
  byKey: Map<string, Entry>;
  shared: unknown[] | undefined;
  items: unknown[];
  entries: (Entry | undefined)[];
  values: unknown[];
}

export interface Recipe<T> {
  key: string;
  /** All that `make` reads, compared by identity. */
  inputs: unknown[];
  make(): T;
}

export interface Memo {
  one<T>(recipe: Recipe<T>): T;
  /**
   * A shelf holds only what its last call asked for. `shared` is all that `recipeOf` reads beside its item. While that
   * stays the same, an item that was there the last time is not even looked at.
   */
  each<Item, T>(
    shelf: string,
    items: Iterable<Item>,
    recipeOf: (item: Item) => Recipe<T> | undefined,
    shared?: unknown[],
  ): T[];
  /** The same in steps. One call for a shelf must end before the next begins. */
  eachInSteps<Item, T>(
    shelf: string,
    items: Iterable<Item>,
    recipeOf: (item: Item) => Recipe<T> | undefined,
    shared?: unknown[],
  ): Steps<T[]>;
}

const LOOKUPS_PER_STEP = 500;

export function areSame(a: readonly unknown[] | undefined, b: readonly unknown[]): boolean {
  return a?.length === b.length && a.every((each, index) => each === b[index]);
}

function refresh(known: Entry | undefined, { key, inputs, make }: Recipe<unknown>): Entry {
  return known && areSame(known.inputs, inputs) ? known : { key, inputs: compact(inputs), value: make(), call: 0 };
}

export function createMemo(): Memo {
  const singles = new Map<string, Entry>();
  const shelves = new Map<string, Shelf>();
  let calls = 0;
  const memo: Memo = {
    each: (name, items, recipeOf, shared) => atOnce(memo.eachInSteps(name, items, recipeOf, shared)),
    one<T>(recipe: Recipe<T>) {
      const known = singles.get(recipe.key);
      const entry = refresh(known, recipe);
      if (entry !== known) singles.set(recipe.key, entry);
      return entry.value as T;
    },
    *eachInSteps<Item, T>(
      name: string,
      items: Iterable<Item>,
      recipeOf: (item: Item) => Recipe<T> | undefined,
      shared?: unknown[],
    ) {
      const old: Shelf = shelves.get(name) ?? { byKey: new Map(), shared, items: [], entries: [], values: [] };
      const { byKey } = old;
      const shelf: Shelf = { byKey, shared, items: shared ? [...items] : [], entries: [], values: [] };
      const call = ++calls;
      const isAligned = shared !== undefined && areSame(old.shared, shared);
      const doubtful = isAligned ? [] : old.entries;
      const aligned = isAligned ? alignWith(old.items, (place) => doubtful.push(old.entries[place])) : undefined;

      function lookUp(item: Item): Entry | undefined {
        const recipe = recipeOf(item);
        if (!recipe) return undefined;
        const known = byKey.get(recipe.key);
        const entry = refresh(known, recipe);
        if (entry !== known) byKey.set(recipe.key, entry);
        entry.call = call;
        return entry;
      }

      const values: T[] = [];
      let lookUps = 0;
      for (const item of shared ? (shelf.items as Item[]) : items) {
        const place = aligned?.placeOf(item) ?? -1;
        const entry = place < 0 ? lookUp(item) : old.entries[place];
        const value = place < 0 ? entry?.value : old.values[place];
        shelf.entries.push(entry);
        shelf.values.push(value);
        if (entry !== undefined) values.push(value as T);
        if (place < 0 && ++lookUps % LOOKUPS_PER_STEP === 0) yield;
      }
      aligned?.end();
      for (const entry of doubtful)
        if (entry && entry.call !== call && byKey.get(entry.key) === entry) byKey.delete(entry.key);
      shelves.set(name, shelf);
      return values;
    },
  };
  return memo;
}
