import { compact, distinct, groupBy } from '../basics/collections.ts';
import { familyOf } from '../basics/names.ts';
import type { Steps } from '../basics/steps.ts';
import { agentId } from '../cluster/origin.ts';
import { echoProbe, fullSizeProbe } from '../kinds/echo.ts';
import { inspectProbe } from '../kinds/inspect.ts';
import type { Group } from '../probes/groups.ts';
import type { Peer, Probe } from '../probes/probe.ts';
import { type Member, memberAt, membersOn, poolOf, type Topology } from '../topology/topology.ts';
import { type Context, every, perAsker } from './context.ts';
import { createRing, type Ring } from './ring.ts';

// With three, each node has six neighbours: enough to tell the node at fault from those that complain.
const SUCCESSORS = 3;
// TCP and full-size packets cost more, and seldom break alone.
const COSTLY_EVERY_ROUNDS = 3;

/** As large as both ends allow. Between unequal ends, TCP too sends no more. */
function fullSize(topology: Topology, member: Member, peer: Peer): Probe[] {
  const mtus = [member, memberAt(topology, peer.node, 'pod')].map((each) => each?.state?.facts.mtu ?? 0);
  const bytes = Math.min(...mtus);
  return member.network === 'pod' && bytes > 0 ? [fullSizeProbe(member, peer, bytes)] : [];
}

export function* planPaths(
  { topology, settings, memo }: Context,
  members: Iterable<Member> = topology.members.values(),
): Steps<Group[]> {
  const poolKey = ({ node, network }: Member): string => network + poolOf(topology, settings, node);
  const pools = groupBy(members, poolKey);
  const ringOf = (pool: Member[]): Ring<Member> =>
    createRing(
      pool.filter(({ echo }) => echo),
      ({ node }) => node,
    );
  const rings = new Map(Array.from(pools, ([key, pool]) => [key, ringOf(pool)]));
  yield;
  const asking = [...pools.values()].flatMap((pool) => pool.filter(({ state }) => state));
  return yield* memo.eachInSteps(`paths ${topology.family}`, asking, (member) => {
    const peers = rings.get(poolKey(member))?.after(member.node, SUCCESSORS) ?? [];
    const make = (): Group =>
      compact(
        distinct(peers.map(({ echo }) => echo)).flatMap((peer) => [
          ...every(1, [echoProbe(member, peer, 'udp')], settings),
          ...every(
            COSTLY_EVERY_ROUNDS,
            [echoProbe(member, peer, 'tcp'), ...fullSize(topology, member, peer)],
            settings,
          ),
        ]),
      );
    return { key: agentId(member), inputs: [member, ...peers], make };
  });
}

/** The pod agents that have an address of the topology's family. */
export function podsInFamily(topology: Topology): Member[] {
  return membersOn(topology, 'pod').filter(({ pod }) =>
    pod?.addresses.some((each) => familyOf(each) === topology.family),
  );
}

export function* planKernelState(context: Context): Steps<Group[]> {
  return yield* perAsker(context, 'kernel', context.askers.host, (asker) =>
    every(1, [inspectProbe(asker)], context.settings),
  );
}
