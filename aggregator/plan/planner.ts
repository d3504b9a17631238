import { isDeepStrictEqual } from 'node:util';
import type { AgentState } from '../fleet/agent-state.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Settings } from '../settings.ts';
import type { Steps } from '../steps.ts';
import { findClusterDns } from './cluster-dns.ts';
import { createMemo } from './memo.ts';
import { type Plan, planInSteps } from './plan.ts';
import { buildTopology, membersOn, type Topology } from './topology.ts';

/** Gives what `buildTopology` and `plan` give, and the same objects for as long as they hold. */
export interface Planner {
  topology(inventory: Inventory, agents: AgentState[]): Topology;
  /** One must end before the next begins. */
  plan(inventory: Inventory, topology: Topology, settings: Settings, now: number): Steps<Plan>;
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
  let made: { inventory: Inventory; topology: Topology; settings: Settings; plan: Plan } | undefined;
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
    *plan(inventory, topology, settings, now) {
      if (
        made?.inventory === inventory &&
        made.topology === topology &&
        made.settings === settings &&
        now < made.plan.validUntil
      )
        return made.plan;
      const plan = yield* planInSteps({ inventory, topology, settings, now, memo });
      made = { inventory, topology, settings, plan };
      return plan;
    },
  };
}
