// `whydns check` runs the loop with no cluster: one process is the only agent, on a node of this name.
import type { Origin } from './probe.ts';
import type { Topology } from './topology.ts';

/** No Node can be called so. */
export const THIS_MACHINE: Origin = { node: 'this machine', network: 'pod' };

export function isStandalone({ nodes }: Topology): boolean {
  return nodes.has(THIS_MACHINE.node);
}

export function isFromHere({ node }: Origin): boolean {
  return node === THIS_MACHINE.node;
}
