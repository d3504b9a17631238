// What the parts of the plan share: who can ask, and how often.
import { distinct } from '../collections.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Settings } from '../settings.ts';
import type { DnsServer, PlannedProbe, Probe } from './probe.ts';
import type { Ring } from './ring.ts';
import { type Asker, type Member, memberAt, poolOf, type Topology } from './topology.ts';

// From this size on, the DNS load stays under one query a second a node.
const LARGE_CLUSTER_NODES = 100;

/** Cluster-wide, per round. */
export const BUDGET = {
  outsideByNode: 15,
  outsideByReplica: 16,
  outsideByHost: 15,
  suffixes: 16,
  upstreams: 8,
  nodeNames: 10,
  kubeletDials: 5,
  extras: 10,
};

export interface Context {
  inventory: Inventory;
  topology: Topology;
  settings: Settings;
  now: number;
  askers: Record<'pod' | 'host', Asker[]>;
  /** Of the agents that report, since work given to a silent one is not done. */
  rings: Record<'pod' | 'host', Ring<Asker>>;
}

export function every(rounds: number, probes: Probe[], { roundMs }: Settings, rotating = false): PlannedProbe[] {
  return probes.map((probe) => ({ probe, everyMs: rounds * roundMs, rotating }));
}

/** A power of two, so that a cluster that grows by one node seldom changes every plan. */
export function roundsWithin(perRound: number, count: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(count / perRound)));
}

export function within(perRound: number, probes: Probe[], settings: Settings): PlannedProbe[] {
  return every(roundsWithin(perRound, probes.length), probes, settings);
}

/** The agent beside a replica and one elsewhere, so that each replica is seen from near and far. */
export function watchersOf(replica: DnsServer, { topology, settings, rings }: Context): Member[] {
  const beside = memberAt(topology, replica.node, 'pod');
  const pool = poolOf(topology, settings, replica.node);
  const elsewhere = rings.pod.after(
    replica.node ?? replica.address,
    1,
    ({ node }) => poolOf(topology, settings, node) === pool,
  );
  return distinct([beside?.resolver && beside, ...elsewhere]);
}

/** A replica on a node that is going away is expected to fall silent. */
export function steadyReplicas({ inventory, topology }: Context): DnsServer[] {
  const going = new Set(inventory.nodes.filter(({ ready, leaving }) => !ready || leaving).map(({ name }) => name));
  return topology.dns.replicas.filter(({ node }) => node === undefined || !going.has(node));
}

export function isLarge({ topology }: Context): boolean {
  return topology.nodes.size >= LARGE_CLUSTER_NODES;
}
