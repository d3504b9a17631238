// Results that agents threw away, because they came faster than their streams took them.
import { groupBy } from '../basics/collections.ts';
import { duration } from '../basics/words.ts';
import type { NotChecked } from '../cluster/statement.ts';
import type { Snapshot } from '../evidence/snapshot.ts';

/** Long enough for someone who was paged just then to read of it. */
export const DROPS_SHOWN_MS = 300_000;

/** A sweep has evidence of its own, which earlier drops cannot have touched. */
export function droppedResults({ agents, now, sweptSince }: Snapshot): NotChecked[] {
  const since = sweptSince ?? now - DROPS_SHOWN_MS;
  const when = sweptSince === undefined ? `in the last ${duration(DROPS_SHOWN_MS)}` : 'during this sweep';
  const dropping = agents.filter(({ droppedAt }) => droppedAt !== undefined && droppedAt >= since);
  return [...groupBy(dropping, ({ network }) => network)].map(([network, group]) => ({
    check: `some results from the ${network} network`,
    reason: `The agent dropped results ${when}, because it could not send them fast enough. A short fault may have gone unseen.`,
    nodes: group.map(({ node }) => node).sort(),
    names: [],
  }));
}
