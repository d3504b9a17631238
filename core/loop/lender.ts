// What a sweep of a large cluster takes from continuous probing, which runs most of the same probes meanwhile.
import type { EvidenceStore } from '../evidence/store.ts';
import { sameTarget } from '../kinds/traits.ts';
import { LARGE_CLUSTER_NODES } from '../plan/context.ts';
import type { Probe } from '../probes/probe.ts';
import type { World } from './world.ts';

export interface Lender {
  /** Those from which something failed as the sweep began. They go first, as a failure takes time to confirm. */
  suspects: ReadonlySet<string>;
  /** Records the probe's last steady run as the sweep's own, if that passed and began after the sweep did. */
  lend(probe: Probe): boolean;
}

export function createLender(world: World, store: EvidenceStore, startedAt: number): Lender {
  const steady = world.situation().topology.nodes.size >= LARGE_CLUSTER_NODES ? world.steady?.() : undefined;
  const failing = [...(steady?.index.troubled ?? [])].filter(({ failures }) => failures > 0);
  return {
    suspects: new Set(failing.map(({ probe }) => probe.node)),
    lend(probe) {
      const series = steady?.series.get(probe.id);
      if (!series || (series.lastOkAt ?? 0) <= startedAt || steady?.index.troubled.has(series)) return false;
      const last = series.samples.at(-1);
      if (!last || (series.probe !== probe && !sameTarget(series.probe, probe))) return false;
      const { at, rttMs, answer, host, more, detail } = last;
      store.record(probe, { at, ending: 'answered', rttMs, answer, host, more, detail });
      return true;
    },
  };
}
