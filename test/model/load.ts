// Counts what whydns asks of a cluster.
import { callsApi } from '../../core/kinds/traits.ts';
import type { Fault } from './fault.ts';
import { everywhere, overlayCut, replicaDeaf, upstreamAnswers } from './faults.ts';
import { ZONE_NAMES } from './host-probe.ts';
import { createModel, type Model } from './model.ts';

/** A second. */
export interface Load {
  /** DNS queries that agents send, to any server. */
  perNode: number;
  /** Queries that reach an upstream resolver, from replicas, hosts and the API server. */
  upstream: number;
  /** For probes: dials of kubelets and reads of Leases. */
  api: number;
}

export const LIMITS = { perNode: 1, upstream: 20 };
export const OUTAGE_FACTOR = 2;
// The start, at which every probe runs once, is no steady load.
const WARM_UP_SECONDS = 30;

export const OUTAGES: Record<string, (model: Model) => Fault> = {
  'overlay cut everywhere': () => overlayCut(everywhere),
  'all replicas deaf': ({ cluster }) => replicaDeaf(...[...cluster.replicas].map(({ node }) => node)),
  'upstream silent': () => upstreamAnswers('silence'),
  'Service rules gone everywhere': () => ({ proxy: () => 'dropped' }),
};

export interface Meter {
  model: Model;
  /** Lets that much time pass. */
  measure(seconds: number): Promise<Load>;
  /** When each code of a finding above info was first seen. */
  found: Map<string, number>;
}

/** A cluster with 0.1% loss, two Services and one host a node, and as many replicas as the usual autoscaler gives. */
export async function meteredCluster(nodes: number): Promise<Meter> {
  const replicas = Array.from({ length: Math.max(2, Math.ceil(nodes / 16)) }, (_, index) => `n${index + 1}`);
  const model = createModel({ nodes, services: 2 * nodes, hosts: nodes, replicas, loss: 0.001 });
  const { clock } = model.cluster;
  const found = new Map<string, number>();
  let counts = { sent: 0, upstream: 0, api: 0 };
  model.stage({
    sent: () => void counts.sent++,
    upstream(_, name) {
      if (!ZONE_NAMES.includes(name)) counts.upstream++;
      return undefined;
    },
  });
  const { run } = model.world;
  model.world.run = (probe) => {
    if (callsApi(probe)) counts.api++;
    return run(probe);
  };

  const measure: Meter['measure'] = async (seconds) => {
    counts = { sent: 0, upstream: 0, api: 0 };
    for (const end = clock.now() + seconds * 1000; clock.now() < end; ) {
      const { findings } = await model.tick();
      for (const { severity, code } of findings)
        if (severity !== 'info' && !found.has(code)) found.set(code, clock.now());
    }
    const { sent, upstream, api } = counts;
    return { perNode: sent / seconds / nodes, upstream: upstream / seconds, api: api / seconds };
  };
  await measure(WARM_UP_SECONDS);
  return { model, measure, found };
}
