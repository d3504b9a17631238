import { list } from '../basics/words.ts';
import type { Basis, Scene, Verdict } from '../readings/index.ts';

export interface Cause {
  code: string;
  /**
   * The causes that it yields to, because their faults give its symptoms too. It never sees a failure that one of
   * them claims, or that a cause which they yield to claims. Every other cause's failures it does see.
   */
  after: readonly string[] | 'all';
  /** By default `probes`. */
  basis?: Basis;
  /** How many rounds a verdict must hold before continuous probing opens a finding. By default 1. */
  holdRounds?: number;
  /**
   * Where set, paths that have been dead for this many rounds take the place of that hold. A shorter outage
   * stays a blip. Only a cause whose verdict waits for the controls of all its look-alikes may set it.
   */
  outageRounds?: number;
  /** Set where the fault can affect one address family alone. Such a cause gives at most one finding. */
  perFamily?: true;
  diagnose(scene: Scene): Verdict[];
}

export function describeNodes({ topology }: Scene, nodes: string[]): string {
  return nodes.length > 2 && nodes.length === topology.nodes.size ? 'every node' : list(nodes);
}
