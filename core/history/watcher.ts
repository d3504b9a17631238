import type { Change } from '../cluster/happenings.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { ClusterDns } from '../topology/cluster-dns.ts';

export interface View {
  now: number;
  startedAt: number;
  inventory: Inventory;
  dns: Pick<ClusterDns, 'service'>;
}

/** `stampedAt` is the object's own word on when it happened. */
export type Difference = Omit<Change, 'at' | 'notBefore'> & { stampedAt?: number };

/** Follows one part of the cluster. `Seen` is plain data, since it is stored for the next aggregator. */
export interface Watcher<Seen> {
  /** Undefined while that part cannot be seen, which is not the same as its being gone. */
  look(view: View, before?: Seen): Seen | undefined;
  compare(before: Seen, after: Seen, view: View): Difference[];
  /** How long a difference must last to count. */
  settlesMs?: number;
}
