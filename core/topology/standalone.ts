// `whydns check` runs the loop with no cluster: one process is the only agent, on a node of this name.
import { THIS_MACHINE } from '../cluster/origin.ts';
import type { Topology } from './topology.ts';

export function isStandalone({ nodes }: Topology): boolean {
  return nodes.has(THIS_MACHINE.node);
}
