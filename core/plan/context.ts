// What the parts of the plan share: who can ask, and how often.

import { compact, distinct } from '../basics/collections.ts';
import type { Memo, Recipe } from '../basics/memo.ts';
import type { Steps } from '../basics/steps.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { Settings } from '../cluster/settings.ts';
import { levelOf } from '../kinds/traits.ts';
import type { Group } from '../probes/groups.ts';
import type { DnsServer, PlannedProbe, Probe } from '../probes/probe.ts';
import { type Asker, type Member, memberAt, poolOf, type Topology } from '../topology/topology.ts';
import type { Ring } from './ring.ts';

// From this size on, the DNS load stays under one query a second a node.
export const LARGE_CLUSTER_NODES = 100;

/** Cluster-wide, per round. With the ingress hosts, at most 20 queries a second reach the upstream. */
export const BUDGET = {
  outsideByNode: 12,
  outsideByReplica: 16,
  outsideByHost: 12,
  suffixes: 16,
  upstreams: 6,
  egress: 4,
  outsideOverTcp: 2,
  zones: 4,
  nodeNames: 10,
  kubeletDials: 5,
  extras: 10,
  apiConnects: 100,
};

export interface Context {
  inventory: Inventory;
  topology: Topology;
  settings: Settings;
  now: number;
  /** Emptied when the settings, the cluster's size class, or cluster DNS's name or address change. */
  memo: Memo;
  /** Less those on nodes that are going away, which are expected to fall silent. */
  replicas: DnsServer[];
  askers: Record<'pod' | 'host', Asker[]>;
  /** Of the agents that report, since work given to a silent one is not done. */
  rings: Record<'pod' | 'host', Ring<Asker>>;
}

export function every(rounds: number, probes: Probe[], { roundMs }: Settings, rotating = false): PlannedProbe[] {
  return probes.map((probe) => ({ probe, everyMs: rounds * roundMs, rotating }));
}

/** A power of two, so that a cluster that grows by one node seldom changes every plan. */
export function roundsWithin(perRound: number, count: number): number {
  // A power would be a float to V8, and every period made from it would take an object of its own.
  return 1 << Math.max(0, Math.ceil(Math.log2(count / perRound)));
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

/** One group for each asker. It is made anew only when that agent has said something new, or `inputs` differ. */
export function* perAsker(
  context: Context,
  shelf: string,
  askers: Asker[],
  make: (asker: Asker) => PlannedProbe[],
  inputs: unknown[] = [],
): Steps<Group[]> {
  const recipeOf = (asker: Asker): Recipe<Group> => ({
    key: asker.node,
    inputs: [asker.state?.facts, ...inputs],
    make: () => compact(make(asker).filter(({ probe }) => levelOf(probe) <= (asker.state?.facts.probeLevel ?? 0))),
  });
  return yield* context.memo.eachInSteps(shelf, askers, recipeOf, inputs);
}

export function isLarge({ topology }: Pick<Context, 'topology'>): boolean {
  return topology.nodes.size >= LARGE_CLUSTER_NODES;
}
