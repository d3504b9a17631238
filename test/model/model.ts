// A cluster in virtual time around the real planner, evidence store, monitor and report.

import { atOnce } from '../../core/basics/steps.ts';
import type { Blip } from '../../core/cluster/happenings.ts';
import { agentId } from '../../core/cluster/origin.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../core/cluster/settings.ts';
import { createEvidenceStore } from '../../core/evidence/store.ts';
import type { Tracked } from '../../core/findings/tracker.ts';
import { isLocal, timeoutOf } from '../../core/kinds/traits.ts';
import { type Assessment, createMonitor, type Recurring, TICKS_PER_ROUND } from '../../core/loop/monitor.ts';
import type { Situation, World } from '../../core/loop/world.ts';
import { createPlanner } from '../../core/plan/planner.ts';
import type { LocalProbe } from '../../core/probes/probe.ts';
import { decodeState, EMPTY_STATE, encodeState } from '../../core/report/stored-state.ts';
import { createAgents, finish } from './agents.ts';
import { createClock } from './clock.ts';
import { type Cluster, createCluster, type Layout } from './cluster.ts';
import type { Fault } from './fault.ts';
import type { Network } from './network.ts';
import { dialPod } from './ports.ts';
import { dialKubelet, readLease } from './probes.ts';
import { createRandom } from './random.ts';
import type { Result } from './result.ts';

/** Set MODEL_SEED to play every scenario with other timing and other losses. */
export const SEED = Number(process.env.MODEL_SEED ?? 1);

export interface ModelOptions extends Layout {
  seed?: number;
  loss?: number;
  settings?: Partial<Settings>;
}

export interface Model {
  cluster: Cluster;
  world: World;
  /** Returns how to heal it. */
  stage(fault: Fault): () => void;
  /** Lets time pass without diagnosing, as while a sweep sleeps. */
  advance(ms: number): Promise<void>;
  /** One tick of continuous probing. */
  tick(): Promise<Assessment>;
  /** What continuous probing tells a sweep. */
  recurring(): Recurring;
  tracked(): Tracked[];
  blips(): Blip[];
  /** As a new config does. The round and the timeout stay. */
  configure(change: Partial<Settings>): void;
  /** Replaces the aggregator with one that knows only the stored state. */
  restart(downMs: number): Promise<void>;
}

export function createModel(options: ModelOptions): Model {
  let settings = { ...DEFAULT_SETTINGS, ...options.settings };
  let startedAt = Date.UTC(2026, 0, 1);
  const clock = createClock(startedAt);
  const cluster = createCluster(options, clock);
  const random = createRandom(options.seed ?? SEED);
  const network: Network = { cluster, faults: new Set(), random, loss: options.loss ?? 0, delayMs: 0 };
  let store = createEvidenceStore();
  let fleet = createAgents(network, settings, store.record);
  const planner = createPlanner();
  let last: Omit<Situation, 'now'> | undefined;

  function runLocal(probe: LocalProbe): Result {
    switch (probe.kind) {
      case 'kubelet-dial':
        return dialKubelet(network, probe.node);
      case 'pod-dial':
        return dialPod(network, probe);
      case 'heartbeat':
        return readLease(network, probe.node);
      case 'report':
        return { ending: last?.topology.members.get(agentId(probe))?.reporting ? 'answered' : 'silent' };
    }
  }

  const world: World = {
    steady: () => store,
    sleep: advance,
    situation() {
      const inventory = cluster.inventory();
      const agents = fleet.states();
      const topology = planner.topology(inventory, agents);
      last = {
        startedAt,
        settings,
        inventory,
        agents,
        topology,
        plan: atOnce(planner.plan(inventory, topology, settings, clock.now())),
      };
      return { ...last, now: clock.now() };
    },
    run: (probe) =>
      new Promise((resolve) => {
        if (settings.paused || (probe.kind === 'heartbeat' && options.noSystemRoles)) resolve(undefined);
        else if (isLocal(probe)) finish(network, runLocal(probe), timeoutOf(probe, settings), resolve);
        else fleet.run(probe, resolve);
      }),
  };
  let monitor = createMonitor(world, store);

  async function advance(ms: number): Promise<void> {
    clock.advance(ms);
    // Lets the dispatchers record the runs that have ended.
    await Promise.resolve();
    fleet.connect();
  }

  return {
    cluster,
    world,
    advance,
    recurring: () => monitor.recurring(),
    tracked: () => monitor.tracked(),
    blips: () => monitor.blips(),
    configure(change) {
      settings = { ...settings, ...change };
    },
    async restart(downMs) {
      const state = decodeState(encodeState({ ...EMPTY_STATE, open: monitor.tracked(), precedents: store.precedents }));
      if (typeof state === 'string') throw new Error(`The stored state is ${state}.`);
      await advance(downMs);
      startedAt = clock.now();
      store = createEvidenceStore();
      store.precedents = state.precedents ?? {};
      fleet = createAgents(network, settings, store.record);
      monitor = createMonitor(world, store, state.open);
    },
    stage(fault) {
      network.faults.add(fault);
      const undo = fault.stage?.(cluster);
      return () => {
        network.faults.delete(fault);
        undo?.();
      };
    },
    async tick() {
      await advance(settings.roundMs / TICKS_PER_ROUND);
      const ticked = monitor.tick();
      fleet.assign(ticked.plan);
      return ticked.assessment;
    },
  };
}
