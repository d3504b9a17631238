// While the inventory is stale, a pod that was replaced is still listed, at an address that nobody has.
import { distinct, greatest, groupBy, least } from '../../basics/collections.ts';
import { isNoReply } from '../../kinds/index.ts';
import { memberAt } from '../../topology/topology.ts';
import { dnsFailures } from '../base/failures.ts';
import { ask, LEDGER, planned, type Scene } from '../base/scene.ts';
import { excused, pending } from '../base/verdict.ts';
import { lostThrough } from '../network/travel.ts';
import { SYNC_ROUNDS } from './changes.ts';
import type { Disturbance } from './disturbance.ts';

// With one of two replicas dead, only one time in 300 would so many queries lose fewer than two.
const QUERIES_TO_ACQUIT = 12;
// In a large cluster, the store keeps only this many samples of a path that has never failed.
const QUERIES_KEPT = 4;
const PATHS_REPEATED = 6;

/** The agent that reports from the node is another pod than the one listed. */
export const agentWasReplaced: Disturbance = {
  voids(scene) {
    if (scene.inventory.staleSince === undefined) return [];
    const claims = scene.failures.filter(({ probe }) => {
      if (probe.kind !== 'echo' || probe.network !== 'pod') return false;
      const peer = memberAt(scene.topology, probe.peer, 'pod');
      return peer?.reporting && peer.state?.podUid !== peer.pod?.uid;
    });
    const nodes = distinct(claims.map(({ probe }) => (probe.kind === 'echo' ? probe.peer : undefined)));
    const reason = 'The agent there was replaced, and its new address cannot be read from the API.';
    return excused(claims, { check: 'paths to pods', reason, nodes });
  },
};

/** Since when each replica has answered nobody, by its address. */
function silentReplicas(scene: Scene): Map<string, number> {
  const direct = dnsFailures(scene, 'cluster').filter(
    ({ probe, fault }) => probe.server.role === 'replica' && isNoReply(fault),
  );
  const silent = new Map<string, number>();
  for (const [address, failures] of groupBy(direct, ({ probe }) => probe.server.address))
    silent.set(address, least(failures.map(({ since }) => since)));
  for (const { probe, lastOkAt = 0 } of planned(scene, 'dns cluster'))
    if (lastOkAt > (silent.get(probe.server.address) ?? lastOkAt)) silent.delete(probe.server.address);
  return silent;
}

/** A dead replica costs the Service its share of the queries. One that was replaced costs it none. */
export const replicaMayBeReplaced: Disturbance = {
  voids(scene) {
    if (scene.inventory.staleSince === undefined) return [];
    const silent = silentReplicas(scene);
    if (silent.size === 0) return [];
    const syncedAt = scene[LEDGER].sweep ? 0 : greatest([...silent.values()]) + SYNC_ROUNDS * scene.settings.roundMs;
    const paths = planned(scene, 'dns cluster').filter(
      ({ probe }) => probe.network === 'pod' && probe.server.address === scene.topology.dns.serviceServer?.address,
    );
    const queries = paths.flatMap(({ samples }) => samples.filter(({ at }) => at >= syncedAt));
    const lost = queries.filter(({ fault }) => isNoReply(fault)).length;
    const theirShare = silent.size / scene.topology.dns.replicas.length;
    if (paths.length === 0 || (lost > 1 && lost >= (queries.length * theirShare) / 4)) return [];

    const unanswered = lostThrough(scene, silent);
    if (queries.length < Math.min(QUERIES_TO_ACQUIT, paths.length * QUERIES_KEPT)) {
      for (const { probe } of paths.slice(0, PATHS_REPEATED)) ask(scene, probe);
      return pending(unanswered);
    }
    const claims = unanswered.filter(({ probe }) => probe.server.role === 'replica');
    const nodes = distinct(claims.map(({ probe }) => probe.server.node));
    const reason = 'A replica of the last inventory is silent while the Service answers, so it may have been replaced.';
    return excused(claims, { check: 'DNS replicas', reason, nodes });
  },
};
