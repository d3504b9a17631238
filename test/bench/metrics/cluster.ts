// The aggregator benchmark's cluster in one process, on virtual time, with the real plan, store and monitor.
import { create } from '@bufbuild/protobuf';
import { atOnce } from '../../../core/basics/steps.ts';
import type { AgentState } from '../../../core/cluster/agent-state.ts';
import { DEFAULT_SETTINGS } from '../../../core/cluster/settings.ts';
import { createEvidenceStore } from '../../../core/evidence/store.ts';
import type { Changes } from '../../../core/findings/tracker.ts';
import { isLocal } from '../../../core/kinds/traits.ts';
import { type Assessment, createMonitor } from '../../../core/loop/monitor.ts';
import type { World } from '../../../core/loop/world.ts';
import { createPlanner } from '../../../core/plan/planner.ts';
import type { Outcome } from '../../../core/probes/outcome.ts';
import type { Probe } from '../../../core/probes/probe.ts';
import { decodeResult, encodeProbe } from '../../../core/wire/wire.ts';
import { ResultSchema } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { createRandom } from '../../model/random.ts';
import { agentPodName, createInventory, ECHO_PORT, nodeName, replicaCount } from '../aggregator/layout.ts';
import { type Conditions, identityOf, isLost, resultOf } from '../aggregator/results.ts';
import { RESOLV_CONF } from '../aggregator/simulated-agent.ts';

export const STATES = ['healthy', 'joining', 'cut'] as const;
export type State = (typeof STATES)[number];

export interface StillCluster {
  assessment: Assessment;
  /** Of the last tick. */
  changes: Changes;
}

/** As many as a large store keeps of a series that passes. */
const ROUNDS = 4;
const MAX_TICKS_TO_OPEN = 60;

function agentsOf(nodes: number, now: number): AgentState[] {
  return Array.from({ length: nodes }, (_, index) =>
    (['pod', 'host'] as const).map((network): AgentState => {
      const heard = { resolvConf: RESOLV_CONF[network], hostsFile: '', listenErrors: [], relayFull: false };
      const facts = {
        ...heard,
        echoPort: ECHO_PORT,
        probeLevel: 2,
        identity: identityOf({ index, network }),
        mtu: 1450,
      };
      const podUid = agentPodName(index, network);
      const standing = { reporting: true, saidGoodbye: false, lastHeardAt: now, loopDelayMs: 0 };
      return { node: nodeName(index), network, podUid, version: '', route: 'pod', facts, ...standing };
    }),
  ).flat();
}

/** `joining` has heard from half the nodes, and `cut` stands at the tick at which a cut overlay is named. */
export async function stillCluster(
  nodes: number,
  state: State,
  onSample?: Parameters<typeof createEvidenceStore>[0],
): Promise<StillCluster> {
  const settings = DEFAULT_SETTINGS;
  let now = Date.now();
  const inventory = createInventory(nodes, now);
  const agents = agentsOf(state === 'joining' ? nodes >> 1 : nodes, now);
  const planner = createPlanner();
  const topology = planner.topology(inventory, agents);
  const plan = atOnce(planner.plan(inventory, topology, settings, now));
  const startedAt = state === 'joining' ? now : now - 3_600_000;
  const conditions: Conditions = { replicas: replicaCount(nodes) };
  const random = createRandom(1);

  function outcomeOf(probe: Probe): Outcome | undefined {
    if (isLocal(probe)) return { at: now, ending: 'answered', rttMs: 1 };
    const wire = encodeProbe(probe, { id: 1, timeoutMs: settings.timeoutMs });
    const lost = isLost({ index: Number(/\d+$/.exec(probe.node)), network: probe.network }, wire, conditions);
    return decodeResult(
      create(ResultSchema, { ...resultOf(wire, lost), rttUs: 200 + Math.round(2000 * random()) }),
      now,
    );
  }

  const store = createEvidenceStore(onSample);
  const world: World = {
    situation: () => ({ now, startedAt, settings, inventory, agents, topology, plan }),
    steady: () => store,
    run: async (probe) => outcomeOf(probe),
    sleep: async () => {},
  };
  const monitor = createMonitor(world, store);
  atOnce(monitor.adopt(plan));
  const firsts = plan.groups.flat().map(({ probe }) => ({ probe, first: outcomeOf(probe) }));
  for (let round = 0; round < ROUNDS; round++) {
    now += settings.roundMs;
    for (const { probe, first } of firsts)
      if (first) store.record(probe, { ...first, at: now, rttMs: Math.round(200 + 2000 * random()) / 1000 });
  }
  if (state !== 'cut') return monitor.tick();

  conditions.cut = nodes - 1;
  const cutNode = nodeName(conditions.cut);
  const touched = firsts.filter(({ probe }) => probe.node === cutNode || ('peer' in probe && probe.peer === cutNode));
  for (let ticks = 0; ticks < MAX_TICKS_TO_OPEN; ticks++) {
    now += settings.roundMs / 5;
    for (const { probe } of ticks % 5 === 0 ? touched : []) {
      const outcome = outcomeOf(probe);
      if (outcome) store.record(probe, outcome);
    }
    const ticked = monitor.tick();
    if (ticked.changes.opened.some(({ code }) => code === 'overlay-broken')) return ticked;
    await new Promise(setImmediate);
  }
  throw new Error('The cut overlay was not named.');
}
