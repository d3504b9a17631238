import type { Cluster } from '../cluster.ts';
import type { Outcome } from '../evidence/series.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { clip } from '../fleet/wire-basics.ts';
import { plan } from '../plan/plan.ts';
import { agentId, isLocal, type LocalProbe, timeoutOf } from '../plan/probe.ts';
import { buildTopology } from '../plan/topology.ts';
import type { Settings } from '../settings.ts';
import type { Situation, World } from './world.ts';

export interface LiveWorldOptions {
  cluster: Cluster;
  fleet: Fleet;
  settings(): Settings;
  now(): number;
}

/** The world of a running aggregator: the cluster's API, and the agents that are connected. */
export function createLiveWorld({ cluster, fleet, settings: currentSettings, now }: LiveWorldOptions): World {
  const startedAt = now();
  let last: Situation | undefined;

  async function runLocal(probe: LocalProbe): Promise<Outcome | undefined> {
    const at = now();
    const ended = (ending: Outcome['ending'], detail?: string): Outcome => ({ at, ending, rttMs: now() - at, detail });
    const timeoutMs = timeoutOf(probe, currentSettings());
    if (probe.kind === 'report') return ended(fleet.state(agentId(probe))?.reporting ? 'answered' : 'silent');
    if (probe.kind === 'heartbeat') {
      const renewedAt = await cluster.readHeartbeat(probe.node, timeoutMs);
      return renewedAt === undefined ? undefined : ended('answered', renewedAt);
    }
    const dial = await cluster.dialKubelet(probe.pod ?? '', timeoutMs);
    if (dial.outcome === 'unknown') return undefined;
    return dial.outcome === 'failed' ? ended('dial-error', clip(dial.message)) : ended(dial.outcome);
  }

  return {
    situation() {
      const inventory = cluster.inventory();
      const agents = fleet.agents();
      const settings = currentSettings();
      if (
        last?.inventory !== inventory ||
        last.settings !== settings ||
        last.agents !== agents ||
        now() >= last.plan.validUntil
      ) {
        const topology = buildTopology(inventory, agents);
        last = {
          now: now(),
          startedAt,
          settings,
          inventory,
          agents,
          topology,
          plan: plan(inventory, topology, settings, now()),
        };
      }
      return { ...last, now: now() };
    },
    async run(probe) {
      if (currentSettings().paused) return undefined;
      if (isLocal(probe)) return runLocal(probe);
      return fleet.sessions.get(agentId(probe))?.session.run(probe, timeoutOf(probe, currentSettings()));
    },
  };
}
