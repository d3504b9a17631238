// The probes that keep running after a short episode, so that the next is seen whole and with its controls.
import { canRun } from '../evidence/runnable.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { callsApi, concernsTenant, leavesCluster, sameTarget } from '../kinds/traits.ts';
import { runsOf } from '../probes/burst.ts';
import type { Probe } from '../probes/probe.ts';
import type { Topology } from '../topology/topology.ts';

const LOOKOUT_ROUNDS = 18;
const MOST = { cluster: 120, bursts: 12, upstream: 6, api: 2 };
// Either the failing paths or their controls could fill every place, so they take turns.
const FIRST_PATHS = 3;
const FIRST_CONTROLS = 80;

type Lookout = { probe: Probe; until: number; isPlanned: boolean };

const classOf = (probe: Probe): keyof typeof MOST =>
  runsOf(probe) ? 'bursts' : callsApi(probe) ? 'api' : leavesCluster(probe) ? 'upstream' : 'cluster';

function lookoutsOf(probes: Probe[], { now, settings, series }: Snapshot): Lookout[] {
  const until = now + LOOKOUT_ROUNDS * settings.roundMs;
  return probes
    .filter((probe) => !concernsTenant(probe))
    .map((probe) => ({ probe, until, isPlanned: series.get(probe.id)?.everyMs !== undefined }));
}

export interface Lookouts {
  /** `paths` failed in the episode, and `controls` are what the causes asked for. Both go before older ones. */
  post(paths: Probe[], controls: Probe[], snapshot: Snapshot): void;
  /** These take only the places that are free. */
  add(paths: Probe[], snapshot: Snapshot): void;
  due(snapshot: Snapshot, topology: Topology): Probe[];
}

export function createLookouts(): Lookouts {
  let posted: Lookout[] = [];

  function keep(all: Lookout[]): void {
    const room = { ...MOST };
    const ids = new Set<string>();
    posted = all.filter(({ probe }) => !ids.has(probe.id) && ids.add(probe.id) && room[classOf(probe)]-- > 0);
  }

  return {
    post(paths, controls, snapshot) {
      const probes = [...paths.slice(0, FIRST_PATHS), ...controls.slice(0, FIRST_CONTROLS), ...paths, ...controls];
      keep([...lookoutsOf(probes, snapshot), ...posted]);
    },
    add: (paths, snapshot) => keep([...posted, ...lookoutsOf(paths, snapshot)]),
    due({ now, series }, topology) {
      // A probe that the plan has dropped or changed may aim at an address that is someone else's by now.
      posted = posted.filter(({ probe, until, isPlanned }) => {
        const known = series.get(probe.id);
        return now < until && (known ? sameTarget(known.probe, probe) : !isPlanned);
      });
      // Bursts cost too much to be sent between episodes.
      const isFailing = posted.some(({ probe, isPlanned }) => isPlanned && series.get(probe.id)?.failures);
      return posted.flatMap(({ probe }) => (canRun(probe, topology) && (isFailing || !runsOf(probe)) ? probe : []));
    },
  };
}
