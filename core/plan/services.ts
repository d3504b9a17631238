// Whether Services work, beyond cluster DNS's: the API's Service, our own, and the proxy that writes their rules.
import type { Steps } from '../basics/steps.ts';
import { connectProbe, proxyHealthProbe } from '../kinds/index.ts';
import type { Group } from '../probes/groups.ts';
import type { PlannedProbe } from '../probes/probe.ts';
import { apiService, ownService } from '../topology/known-services.ts';
import type { Asker } from '../topology/topology.ts';
import { BUDGET, type Context, every, isLarge, perAsker, roundsWithin } from './context.ts';

/** Rounds between runs, in a small cluster and in a large one. */
const EVERY_ROUNDS = [2, 6] as const;

export function* planServicePaths(context: Context): Steps<Group[]> {
  const { inventory, settings, askers } = context;
  const rounds = EVERY_ROUNDS[isLarge(context) ? 1 : 0];
  const apiRounds = Math.max(rounds, roundsWithin(BUDGET.apiConnects, askers.pod.length));
  const [api, own] = [apiService(inventory), ownService(inventory)];
  // Our Service leads only to the agent on the same node, and drops all traffic until that one is Ready.
  const ready = askers.pod.filter(({ pod }) => pod?.ready && !pod.terminating);
  function* connects(target: 'api' | 'own-service', to: typeof api, from: typeof ready, each: number): Steps<Group[]> {
    if (!to) return [];
    const make = (asker: Asker): PlannedProbe[] => every(each, [connectProbe(asker, to, target)], settings);
    return yield* perAsker(context, target, from, make, [to.address, to.port, each]);
  }
  return [
    ...(yield* connects('api', api, askers.pod, apiRounds)),
    ...(yield* connects('own-service', own, ready, rounds)),
    ...(yield* perAsker(context, 'proxy', askers.host, (asker) => every(rounds, [proxyHealthProbe(asker)], settings))),
  ];
}
