// Learns what is normal in this cluster, where a fault and a design look the same at any one moment.
import { isUnder } from '../basics/names.ts';
import type { Precedents } from '../evidence/precedents.ts';
import type { Series } from '../evidence/series.ts';
import type { SeriesIndex } from '../evidence/series-index.ts';
import { RELOAD_MS } from '../topology/corefile-flaws.ts';
import { whyUnforwarded } from '../topology/unforwarded.ts';
import type { Situation } from './world.ts';

// Service rules follow the API within this time, so an answer that comes later is from no replica.
const DRAIN_ROUNDS = 3;

function outsideNames(known: Precedents, situation: Situation, index: SeriesIndex): Precedents['outsideNames'] {
  const { inventory, topology, settings, now } = situation;
  // Whoever sets airGap says that forwarding is over by design.
  if (settings.outsideName === null) return undefined;
  if (known.outsideNames === 'resolved' || index.planned('dns outside').some(({ lastOkAt }) => lastOkAt !== undefined))
    return 'resolved';
  if (whyUnforwarded(inventory, topology, settings.outsideName)) return 'unforwarded';
  // A forward line that was just added has yet to reach the replicas.
  const isLoading = inventory.dnsPods.some(({ corefileChangedAt = 0 }) => now - corefileChangedAt < RELOAD_MS);
  return isLoading || topology.dns.replicas.length === 0 ? known.outsideNames : undefined;
}

/** A cache can keep the cluster's own name, so a random name under the cluster domain must be answered too. */
function mostPodsResolve({ topology }: Situation, index: SeriesIndex, since: number): boolean {
  const passes = ({ failures, lastOkAt = 0 }: Series): boolean => failures === 0 && lastOkAt > since;
  const own = index.planned('dns cluster').filter(({ probe }) => probe.kind === 'dns' && probe.transport === 'udp');
  const uncached = index
    .planned('dns suffix')
    .filter(({ probe }) => probe.kind === 'dns' && isUnder(probe.name, topology.dns.domain ?? ''));
  return own.filter(passes).length * 2 > own.length && uncached.some(passes);
}

export function createLearner(): (known: Precedents, situation: Situation, index: SeriesIndex) => Precedents {
  let drainedAt = 0;
  return (known, situation, index) => {
    const { inventory, topology, settings, now } = situation;
    if (!inventory.loaded) return known;
    const hasBackends = topology.dns.service?.endpoints.some(({ ready }) => ready) ?? false;
    // A pod that is being deleted still gets queries while no other is ready.
    const mayBeServed = hasBackends || inventory.dnsPods.some(({ terminating }) => terminating);
    if (mayBeServed || inventory.incomplete || inventory.staleSince !== undefined)
      drainedAt = now + DRAIN_ROUNDS * settings.roundMs;
    return {
      outsideNames: outsideNames(known, situation, index),
      nodesAnswer: !hasBackends && (known.nodesAnswer || mostPodsResolve(situation, index, drainedAt)),
    };
  };
}
