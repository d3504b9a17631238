// Derives the order of the causes from what each one yields to.
import * as causes from '../causes/index.ts';
import { LINKS } from '../ingress/links/inspect.ts';
import { causeOfLink } from '../reasoning/by-link.ts';
import type { Cause } from '../reasoning/cause.ts';

export interface OrderedCause extends Cause {
  holdRounds: number;
  /** The codes in `after`, with all that those yield to in turn. */
  yieldsTo: ReadonlySet<string>;
}

/** Puts each cause after all that it yields to. It throws on an unknown code, and on a circle. */
export function inOrder(all: readonly Cause[]): OrderedCause[] {
  const placed = new Map<string, OrderedCause>();
  function place(code: string, path: string[]): OrderedCause {
    const known = placed.get(code);
    if (known) return known;
    const cause = all.find((each) => each.code === code);
    if (!cause) throw new Error(`${path.at(-1)} yields to ${code}, which is no cause.`);
    if (path.includes(code)) throw new Error(`Causes yield in a circle: ${[...path, code].join(' → ')}.`);
    const after = cause.after === 'all' ? all.flatMap((each) => (each === cause ? [] : each.code)) : cause.after;
    const yieldsTo = new Set(after.flatMap((each) => [each, ...place(each, [...path, code]).yieldsTo]));
    const ordered = { holdRounds: 1, ...cause, yieldsTo };
    placed.set(code, ordered);
    return ordered;
  }
  for (const { code } of all) place(code, []);
  // A cause yields to more causes than any of its predecessors does, so this order is valid too. It gives the
  // follow-ups of the lower layers first call on the budget.
  return [...placed.values()].sort((a, b) => a.yieldsTo.size - b.yieldsTo.size);
}

export const CAUSES: readonly OrderedCause[] = inOrder(
  [...Object.values(causes), ...LINKS.map(causeOfLink)].sort((a, b) => (a.code < b.code ? -1 : 1)),
);
