// Lets a plan keep the parts whose inputs have not changed, so that one change in a large cluster costs little.

interface Entry {
  inputs: unknown[];
  value: unknown;
}

export interface Recipe<T> {
  key: string;
  /** All that `make` reads, compared by identity. */
  inputs: unknown[];
  make(): T;
}

export interface Memo {
  one<T>(recipe: Recipe<T>): T;
  /** A shelf holds only what its last call asked for. */
  each<Item, T>(shelf: string, items: Iterable<Item>, recipeOf: (item: Item) => Recipe<T> | undefined): T[];
}

function refresh(known: Entry | undefined, { inputs, make }: Recipe<unknown>): Entry {
  const same = known?.inputs.length === inputs.length && known.inputs.every((input, index) => input === inputs[index]);
  return same ? known : { inputs, value: make() };
}

export function createMemo(): Memo {
  const singles = new Map<string, Entry>();
  const shelves = new Map<string, Map<string, Entry>>();
  return {
    one<T>(recipe: Recipe<T>) {
      const entry = refresh(singles.get(recipe.key), recipe);
      singles.set(recipe.key, entry);
      return entry.value as T;
    },
    each<Item, T>(shelf: string, items: Iterable<Item>, recipeOf: (item: Item) => Recipe<T> | undefined) {
      const before = shelves.get(shelf);
      const after = new Map<string, Entry>();
      const values: T[] = [];
      for (const item of items) {
        const recipe = recipeOf(item);
        if (!recipe) continue;
        const entry = refresh(before?.get(recipe.key), recipe);
        after.set(recipe.key, entry);
        values.push(entry.value as T);
      }
      shelves.set(shelf, after);
      return values;
    },
  };
}
