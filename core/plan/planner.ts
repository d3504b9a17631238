import { isDeepStrictEqual } from 'node:util';
import { areSame, createMemo } from '../basics/memo.ts';
import type { Steps } from '../basics/steps.ts';
import type { AgentState } from '../cluster/agent-state.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { Settings } from '../cluster/settings.ts';
import { dnsServicesOf, findClusterDns } from '../topology/cluster-dns.ts';
import { buildTopology, membersOn, nothingCarried, type Topology } from '../topology/topology.ts';
import { type Plan, planInSteps } from './plan.ts';

/** Gives what `buildTopology` and `plan` give, and the same objects for as long as they hold. */
export interface Planner {
  topology(inventory: Inventory, agents: AgentState[]): Topology;
  /** One must end before the next begins. */
  plan(inventory: Inventory, topology: Topology, settings: Settings, now: number): Steps<Plan>;
}

/** Services change all the time, and seldom is cluster DNS's one of them. */
function hasSameDns(inventory: Inventory, before: Inventory, topology: Topology): boolean {
  const isUntouched = inventory.dnsPods === before.dnsPods && inventory.namespace === before.namespace;
  if (isUntouched && areSame(dnsServicesOf(inventory.services), dnsServicesOf(before.services))) return true;
  const resolvers = membersOn(topology, 'pod').flatMap(({ resolver }) => resolver ?? []);
  return isDeepStrictEqual(findClusterDns(inventory, resolvers), topology.dns);
}

export function createPlanner(): Planner {
  const memo = createMemo();
  const carried = nothingCarried();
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
        built && same && hasSameDns(inventory, built.inventory, built.topology)
          ? built.topology
          : buildTopology(inventory, agents, carried);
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
