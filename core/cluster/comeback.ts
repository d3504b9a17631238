import type { Inventory } from './inventory.ts';

// About what admitting a node's two agents costs.
const MS_PER_NODE = 9;

/** The time over which agents spread their return after a restart, so that they do not swamp the aggregator. */
export function comebackMs({ nodes }: Inventory): number {
  return MS_PER_NODE * nodes.length;
}
