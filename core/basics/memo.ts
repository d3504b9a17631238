// Lets a plan keep the parts whose inputs have not changed, so that one change in a large cluster costs little.

interface Entry {
  inputs: unknown[];
  value: unknown;
  /** The last call of `each` that asked for it. */
  call: number;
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
  return same ? known : { inputs, value: make(), call: 0 };
}

export function createMemo(): Memo {
  const singles = new Map<string, Entry>();
  const shelves = new Map<string, Map<string, Entry>>();
  let calls = 0;
  return {
    one<T>(recipe: Recipe<T>) {
      const entry = refresh(singles.get(recipe.key), recipe);
      singles.set(recipe.key, entry);
      return entry.value as T;
    },
    each<Item, T>(shelf: string, items: Iterable<Item>, recipeOf: (item: Item) => Recipe<T> | undefined) {
      const entries = shelves.get(shelf) ?? new Map<string, Entry>();
      shelves.set(shelf, entries);
      const call = ++calls;
      const values: T[] = [];
      let kept = 0;
      for (const item of items) {
        const recipe = recipeOf(item);
        if (!recipe) continue;
        const known = entries.get(recipe.key);
        if (known?.call !== call) kept++;
        const entry = refresh(known, recipe);
        if (entry !== known) entries.set(recipe.key, entry);
        entry.call = call;
        values.push(entry.value as T);
      }
      if (entries.size > kept) for (const [key, entry] of entries) if (entry.call !== call) entries.delete(key);
      return values;
    },
  };
}
