import { groupBy } from '../../basics/collections.ts';
import { familyOf } from '../../basics/names.ts';
import type { Endpoint } from '../../cluster/inventory.ts';

export const MAX_SAMPLED_BACKENDS = 16;

/** Takes from each node and address family in turn, the caller's node first, since most faults follow one of those. */
export function sampleOf(endpoints: Endpoint[], callerNode: string): Endpoint[] {
  if (endpoints.length <= MAX_SAMPLED_BACKENDS) return endpoints;
  const byNode = [...groupBy(endpoints, ({ node }) => node)].sort(
    ([a], [b]) => +(b === callerNode) - +(a === callerNode),
  );
  const groups = byNode.flatMap(([, onNode]) => [...groupBy(onNode, ({ address }) => familyOf(address)).values()]);
  const sample: Endpoint[] = [];
  for (let turn = 0; sample.length < MAX_SAMPLED_BACKENDS; turn++)
    sample.push(...groups.flatMap((group) => group[turn] ?? []).slice(0, MAX_SAMPLED_BACKENDS));
  return sample.slice(0, MAX_SAMPLED_BACKENDS);
}
