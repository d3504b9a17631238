import { distinct, groupBy } from '../collections.ts';
import { familyOf } from '../names.ts';
import { type Context, every } from './context.ts';
import { echoProbe, fullSizeProbe, inspectProbe, type Peer, type PlannedProbe, type Probe } from './probe.ts';
import { createRing } from './ring.ts';
import { type Member, memberAt, membersOn, poolOf, type Topology } from './topology.ts';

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

export function planPaths(
  { topology, settings }: Context,
  members: Iterable<Member> = topology.members.values(),
): PlannedProbe[] {
  const pools = groupBy(members, ({ node, network }) => `${network} ${poolOf(topology, settings, node)}`);
  return [...pools.values()].flatMap((pool) => {
    const ring = createRing(distinct(pool.map(({ echo }) => echo)), ({ node }) => node);
    return pool.flatMap((member) =>
      (member.state ? ring.after(member.node, SUCCESSORS) : []).flatMap((peer) => [
        ...every(1, [echoProbe(member, peer, 'udp')], settings),
        ...every(COSTLY_EVERY_ROUNDS, [echoProbe(member, peer, 'tcp'), ...fullSize(topology, member, peer)], settings),
      ]),
    );
  });
}

/** The pod agents that have an address of the topology's family. */
export function podsInFamily(topology: Topology): Member[] {
  return membersOn(topology, 'pod').filter(({ pod }) =>
    pod?.addresses.some((each) => familyOf(each) === topology.family),
  );
}

export function planKernelState({ askers, settings }: Context): PlannedProbe[] {
  return every(
    1,
    askers.host.map((asker) => inspectProbe(asker)),
    settings,
  );
}
