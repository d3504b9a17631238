import type { Network } from './inventory.ts';

/** Where a probe starts. For those that the aggregator runs itself, the agent that they are about. */
export interface Origin {
  node: string;
  network: Network;
}

// Twice the largest cluster. Past it, the names of nodes that have gone are forgotten.
const MAX_INTERNED_IDS = 10_000;

const agentIds: Record<Network, Map<string, string>> = { pod: new Map(), host: new Map() };

/** Interned, since nearly every step looks an agent up by it. */
export function agentId({ node, network }: Origin): string {
  const ids = agentIds[network];
  const known = ids.get(node);
  if (known !== undefined) return known;
  if (ids.size >= MAX_INTERNED_IDS) ids.clear();
  ids.set(node, `${node}/${network}`);
  return `${node}/${network}`;
}

/** No Node can be called so. */
export const THIS_MACHINE: Origin = { node: 'this machine', network: 'pod' };

export function isFromHere({ node }: Origin): boolean {
  return node === THIS_MACHINE.node;
}
