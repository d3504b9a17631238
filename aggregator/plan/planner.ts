import { isDeepStrictEqual } from 'node:util';
import type { AgentState } from '../fleet/agent-state.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Settings } from '../settings.ts';
import { findClusterDns } from './cluster-dns.ts';
import { createMemo } from './memo.ts';
import { type Plan, plan } from './plan.ts';
import { buildTopology, membersOn, type Topology } from './topology.ts';

/** Gives what `buildTopology` and `plan` give, and the same objects for as long as they hold. */
export interface Planner {
  topology(inventory: Inventory, agents: AgentState[]): Topology;
  plan(inventory: Inventory, topology: Topology, settings: Settings, now: number): Plan;
}

/** Services change all the time, and seldom is cluster DNS's one of them. */
function hasSameDns(inventory: Inventory, topology: Topology): boolean {
  const resolvers = membersOn(topology, 'pod').map(({ resolver }) => resolver);
  return isDeepStrictEqual(
    findClusterDns(
      inventory,
      resolvers.filter((each) => each !== undefined),
    ),
    topology.dns,
  );
}

export function createPlanner(): Planner {
  const memo = createMemo();
  let built: { inventory: Inventory; agents: AgentState[]; topology: Topology } | undefined;
  let expiries = 0;
  let validUntil = Number.POSITIVE_INFINITY;
  return {
    topology(inventory, agents) {
      if (built?.inventory === inventory && built.agents === agents) return built.topology;
      const same =
        built?.agents === agents &&
        built.inventory.nodes === inventory.nodes &&
        built.inventory.agentPods === inventory.agentPods;
      const topology =
        built && same && hasSameDns(inventory, built.topology) ? built.topology : buildTopology(inventory, agents);
      built = { inventory, agents, topology };
      return topology;
    },
    plan(inventory, topology, settings, now) {
      if (now >= validUntil) expiries++;
      const made = memo.one({
        key: 'plan',
        inputs: [inventory, topology, settings, expiries],
        make: () => plan(inventory, topology, settings, now, memo),
      });
      validUntil = made.validUntil;
      return made;
    },
  };
}
