// Whether pods get out of the cluster. The upstream resolver is the one outside server that every cluster has.

import { isLoopback } from '../basics/names.ts';
import type { Steps } from '../basics/steps.ts';
import { dnsProbe } from '../kinds/dns.ts';
import type { Group } from '../probes/groups.ts';
import type { DnsServer, Question } from '../probes/probe.ts';
import { nameserverOf } from '../topology/cluster-dns.ts';
import { memberAt, ownsAddress } from '../topology/topology.ts';
import { sharedUpstream } from '../topology/upstreams.ts';
import { isVouchedFor } from '../topology/vouched.ts';
import { BUDGET, type Context, every, roundsWithin } from './context.ts';

export function* planEgress(context: Context): Steps<Group[]> {
  const { inventory, topology, settings, askers } = context;
  if (settings.outsideName === null) return [];
  // The upstream can answer this from its cache.
  const question: Question = { purpose: 'egress', name: settings.outsideName, type: 'A' };
  const rounds = roundsWithin(BUDGET.egress, askers.pod.length);
  const shared = sharedUpstream(context);
  const inside = new Set(inventory.services.flatMap(({ clusterIps }) => clusterIps));
  // Nearly all nodes have the same resolver, and parsing its address for each would be slow.
  const verdicts = new Map<string, boolean>();
  function isElsewhere(address: string): boolean {
    if (!verdicts.has(address)) verdicts.set(address, !isLoopback(address) && !inside.has(address));
    return verdicts.get(address) === true;
  }

  return yield* context.memo.eachInSteps('egress', askers.pod, (asker) => {
    const node = topology.nodes.get(asker.node);
    const resolver = memberAt(topology, asker.node, 'host')?.resolver;
    const isOutside = (server: DnsServer | undefined): boolean =>
      !!server && !!node && isElsewhere(server.address) && !ownsAddress(node, server.address);
    // A node's own resolver comes first, since a node in another network may not reach that of the replicas.
    const own = resolver && nameserverOf(resolver);
    const upstream = [own && isVouchedFor(context, own.address) ? own : undefined, shared].find(isOutside);
    if (!upstream) return undefined;
    return {
      key: asker.node,
      inputs: [upstream.address, upstream.port, rounds],
      make: () => every(rounds, [dnsProbe(asker, { ...upstream, role: 'upstream' }, question)], settings),
    };
  });
}
