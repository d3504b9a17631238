import { isDeepStrictEqual } from 'node:util';
import { createMemo } from '../basics/memo.ts';
import type { Steps } from '../basics/steps.ts';
import type { AgentState } from '../cluster/agent-state.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { Settings } from '../cluster/settings.ts';
import { findClusterDns } from '../topology/cluster-dns.ts';
import { buildTopology, membersOn, type Topology } from '../topology/topology.ts';
import { type Plan, planInSteps } from './plan.ts';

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
