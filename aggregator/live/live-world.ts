import { setTimeout as sleep } from 'node:timers/promises';
import { atOnce, type Steps } from '../../core/basics/steps.ts';
import type { Change } from '../../core/cluster/happenings.ts';
import { agentId, type Origin } from '../../core/cluster/origin.ts';
import type { Settings } from '../../core/cluster/settings.ts';
import { isLocal, timeoutOf } from '../../core/kinds/traits.ts';
import type { Situation, World } from '../../core/loop/world.ts';
import { createPlanner } from '../../core/plan/planner.ts';
import type { Outcome } from '../../core/probes/outcome.ts';
import type { LocalProbe } from '../../core/probes/probe.ts';
import { clip } from '../../core/wire/wire-basics.ts';
import type { Cluster } from '../contracts/cluster.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { inSlices } from '../scheduling/slices.ts';

const POD_DIAL_ENDINGS = {
  open: 'answered',
  silent: 'timeout',
  unreachable: 'unreachable',
  inconclusive: 'dial-error',
} as const;

export interface LiveWorldOptions {
  cluster: Cluster;
  fleet: Fleet;
  settings(): Settings;
  now(): number;
  steady: World['steady'];
  changes(): Change[];
}

export interface LiveWorld extends World {
  /** Takes in what has changed, in steps. Until the last, the situation stands. */
  refresh(): Steps;
  isBehind(): boolean;
}

/** The world of a running aggregator: the cluster's API, and the agents that are connected. */
export function createLiveWorld({
  cluster,
  fleet,
  settings: currentSettings,
  now,
  steady,
  changes,
}: LiveWorldOptions): LiveWorld {
  const startedAt = now();
  const planner = createPlanner();

  function* survey(): Steps<Situation> {
    const inventory = cluster.inventory();
    yield;
    const agents = fleet.agents();
    const settings = currentSettings();
    const topology = planner.topology(inventory, agents);
    yield;
    const plan = yield* planner.plan(inventory, topology, settings, now());
    return { inventory, agents, now: now(), startedAt, settings, topology, plan };
  }
  let last = atOnce(survey());

  function heardFrom(agent: Origin): Outcome {
    return { at: now(), ending: fleet.state(agentId(agent))?.reporting ? 'answered' : 'silent', rttMs: 0 };
  }

  async function runLocal(probe: LocalProbe): Promise<Outcome | undefined> {
    const at = now();
    const ended = (ending: Outcome['ending'], detail?: string): Outcome => ({ at, ending, rttMs: now() - at, detail });
    const timeoutMs = timeoutOf(probe, currentSettings());
    switch (probe.kind) {
      case 'report':
        return heardFrom(probe);
      case 'heartbeat': {
        const renewedAt = await cluster.readHeartbeat(probe.node, timeoutMs);
        return renewedAt === undefined ? undefined : ended('answered', renewedAt);
      }
      case 'kubelet-dial': {
        const dial = await cluster.dialKubelet(probe.pod, timeoutMs);
        if (dial.outcome === 'unknown') return undefined;
        return dial.outcome === 'failed' ? ended('dial-error', clip(dial.message)) : ended(dial.outcome);
      }
      case 'pod-dial': {
        const dial = await cluster.dialPod(probe.pod, probe.port, timeoutMs);
        if (dial.outcome === 'unknown') return undefined;
        return ended(POD_DIAL_ENDINGS[dial.outcome], 'message' in dial ? clip(dial.message) : undefined);
      }
      default:
        // This stops compiling when a local kind has no runner.
        return probe satisfies never;
    }
  }

  return {
    steady,
    services: cluster.services,
    sleep,
    inSlices,
    situation: () => ({ ...last, now: now(), changes: changes() }),
    *refresh() {
      last = yield* survey();
    },
    isBehind: () =>
      last.inventory !== cluster.inventory() || last.agents !== fleet.agents() || last.settings !== currentSettings(),
    knownAtOnce: (probe) => (probe.kind === 'report' && !currentSettings().paused ? heardFrom(probe) : undefined),
    async run(probe) {
      if (currentSettings().paused) return undefined;
      if (isLocal(probe)) return runLocal(probe);
      return fleet.sessions.get(agentId(probe))?.session.run(probe, timeoutOf(probe, currentSettings()));
    },
  };
}
