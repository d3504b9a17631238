// While the inventory is stale, a pod that was replaced is still listed, at an address that nobody has.

import { distinct, greatest, groupBy, least } from '../basics/collections.ts';
import { isNoReply } from '../probes/fault.ts';
import { memberAt } from '../topology/topology.ts';
import { type Cause, excused, pending } from './cause.ts';
import { gotNoReply, replicasBehind } from './travel.ts';
import { dnsFailures, lookupFailures, plannedDns, type View } from './view.ts';

// The Service follows a change of endpoints within seconds.
const SYNC_ROUNDS = 2;
// With one of two replicas dead, this many queries lose fewer than two in one case of 300.
const QUERIES_TO_ACQUIT = 12;
// The evidence holds no more of a path that has never failed.
const QUERIES_KEPT = 4;
const PATHS_REPEATED = 6;

/** The agent that reports from the node is another pod than the one listed. */
export const agentWasReplaced: Cause = {
  code: 'agent-was-replaced',
  holdRounds: 0,
  diagnose(view) {
    if (view.inventory.staleSince === undefined) return [];
    const claims = view.failures.filter(({ probe }) => {
      if (probe.kind !== 'echo' || probe.network !== 'pod') return false;
      const peer = memberAt(view.topology, probe.peer, 'pod');
      return peer?.reporting && peer.state?.podUid !== peer.pod?.uid;
    });
    const nodes = distinct(claims.map(({ probe }) => (probe.kind === 'echo' ? probe.peer : undefined)));
    const reason = 'The agent there was replaced, and its new address cannot be read from the API.';
    return claims.length > 0 ? [excused(claims, { check: 'paths to pods', reason, nodes })] : [];
  },
};

/** Since when each replica has answered nobody, by its address. */
function silentReplicas(view: View): Map<string, number> {
  const direct = dnsFailures(view, 'cluster').filter(
    ({ probe, last, lapsed }) => probe.server.role === 'replica' && !lapsed && isNoReply(last.fault),
  );
  const silent = new Map<string, number>();
  for (const [address, failures] of groupBy(direct, ({ probe }) => probe.server.address))
    silent.set(address, least(failures.map(({ since }) => since)));
  for (const { probe, lastOkAt = 0 } of plannedDns(view, 'cluster'))
    if (lastOkAt > (silent.get(probe.server.address) ?? lastOkAt)) silent.delete(probe.server.address);
  return silent;
}

/** A dead replica costs the Service its share of the queries. One that was replaced costs it none. */
export const replicaMayBeReplaced: Cause = {
  code: 'replica-may-be-replaced',
  holdRounds: 0,
  diagnose(view) {
    if (view.inventory.staleSince === undefined) return [];
    const silent = silentReplicas(view);
    if (silent.size === 0) return [];
    const syncedAt = view.sweep ? 0 : greatest([...silent.values()]) + SYNC_ROUNDS * view.settings.roundMs;
    const paths = plannedDns(view, 'cluster').filter(
      ({ probe }) => probe.network === 'pod' && probe.server.address === view.topology.dns.serviceServer?.address,
    );
    const queries = paths.flatMap(({ samples }) => samples.filter(({ at }) => at >= syncedAt));
    const lost = queries.filter(({ fault }) => isNoReply(fault)).length;
    const theirShare = silent.size / view.topology.dns.replicas.length;
    if (paths.length === 0 || (lost > 1 && lost >= (queries.length * theirShare) / 4)) return [];

    const unanswered = lookupFailures(view).filter(
      (failure) =>
        gotNoReply(failure) && replicasBehind(view, failure.probe).some(({ address }) => silent.has(address)),
    );
    if (queries.length < Math.min(QUERIES_TO_ACQUIT, paths.length * QUERIES_KEPT)) {
      for (const { probe } of paths.slice(0, PATHS_REPEATED)) view.look(probe);
      return [pending(unanswered)];
    }
    const claims = unanswered.filter(({ probe }) => probe.server.role === 'replica');
    const nodes = distinct(claims.map(({ probe }) => probe.server.node));
    const reason = 'A replica of the last inventory is silent while the Service answers, so it may have been replaced.';
    return [excused(claims, { check: 'DNS replicas', reason, nodes })];
  },
};
