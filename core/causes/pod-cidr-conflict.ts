import ipaddr from 'ipaddr.js';
import { distinct, groupBy, memoized } from '../basics/collections.ts';
import { isInRange } from '../basics/names.ts';
import { list } from '../basics/words.ts';
import type { NodeInfo } from '../cluster/inventory.ts';
import { isBad, pending, present, read, type Scene } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { membersOn, type Topology } from '../topology/topology.ts';

const QUOTED = 6;

interface Clash {
  nodes: string[];
  line: string;
}

interface Layout {
  overlaps: Clash[];
  /** Agents whose address belongs to another node. Some plugins lend addresses, so these count only beside failures. */
  strays: Clash[];
  /** Whether the network plugin takes pods' addresses from their Node's range. */
  rangesUsed: boolean;
}

/** As a string of bits, a range is a prefix of all that it holds, and sorts just before them. */
function keyOf(cidr: string): string {
  const [address, bits] = cidr.includes(':') ? ipaddr.IPv6.parseCIDR(cidr) : ipaddr.IPv4.parseCIDR(cidr);
  const bytes = address.toByteArray().map((byte) => byte.toString(2).padStart(8, '0'));
  return [address.kind(), bytes.join('').slice(0, bits)].join('');
}

const rangesOf = memoized(({ name, podCidrs }: NodeInfo) =>
  podCidrs.filter(ipaddr.isValidCIDR).map((cidr) => ({ name, cidr, key: keyOf(cidr) })),
);

function overlapsOf(nodes: NodeInfo[]): Clash[] {
  const ranges = nodes.flatMap(rangesOf).sort((a, b) => (a.key < b.key ? -1 : 1));
  const clashes: Clash[] = [];
  let outer: (typeof ranges)[number] | undefined;
  for (const range of ranges) {
    if (!outer || !range.key.startsWith(outer.key)) outer = range;
    else if (outer.name !== range.name)
      clashes.push({
        nodes: [outer.name, range.name],
        line: `${range.cidr} of ${range.name} overlaps ${outer.cidr} of ${outer.name}`,
      });
  }
  return clashes;
}

const overlapsIn = memoized((nodes: NodeInfo[]) => overlapsOf(nodes.filter(({ leaving }) => !leaving)));

function survey({ inventory, topology }: Scene): Layout {
  const nodes = inventory.nodes.filter(({ leaving }) => !leaving);
  const agents = membersOn(topology, 'pod').flatMap(({ node, echo }) =>
    echo ? [{ node, address: echo.address }] : [],
  );
  const holds = (node: NodeInfo | undefined, address: string): boolean =>
    node?.podCidrs.some((cidr) => isInRange(address, cidr)) ?? false;
  const away = agents.filter(({ node, address }) => !holds(topology.nodes.get(node), address));
  const rangesUsed = away.length * 2 <= agents.length;
  const shared = [...groupBy(agents, ({ address }) => address)]
    .filter(([, group]) => group.length > 1)
    .map(([address, group]) => ({
      nodes: group.map(({ node }) => node),
      line: `pods on ${list(group.map(({ node }) => node))} have the same address, ${address}`,
    }));
  const borrowed = (rangesUsed ? away.slice(0, QUOTED) : []).flatMap(({ node, address }) => {
    const owner = nodes.find((each) => holds(each, address));
    return owner
      ? [{ nodes: [node, owner.name], line: `a pod on ${node} has ${address}, from the range of ${owner.name}` }]
      : [];
  });
  return { overlaps: overlapsIn(inventory.nodes), strays: [...shared, ...borrowed], rangesUsed };
}

// A topology stands until a node or an agent changes.
const layouts = new WeakMap<Topology, Layout>();

/** The agent that should have answered must be alive, or its address may rightly have been given away. */
function wrongResponders(scene: Scene): Clash[] {
  return read.failuresOf(scene, 'echo').flatMap((failure) => {
    const { probe, fault, responder } = failure;
    if (fault !== 'wrong-responder' || probe.network !== 'pod' || !read.isPeerAlive(scene, failure)) return [];
    const other = scene.agents.find(({ facts }) => facts.identity === responder)?.node;
    const line = `from ${probe.node}, ${probe.address} of ${probe.peer} is answered by ${other ? `the agent on ${other}` : 'an agent of another cluster'}`;
    return [{ nodes: distinct([probe.peer, other]), line }];
  });
}

export const podCidrConflict: Cause = {
  code: 'pod-cidr-conflict',
  after: [],
  diagnose(scene) {
    const echoes = read
      .failuresOf(scene, 'echo')
      .filter((each) => each.probe.network === 'pod' && read.isRepeated(each));
    // Without overlapping ranges or failing echoes there is nothing to survey.
    if (echoes.length === 0 && overlapsIn(scene.inventory.nodes).length === 0) return [];
    const layout = layouts.get(scene.topology) ?? survey(scene);
    layouts.set(scene.topology, layout);
    const failing = new Set(echoes.flatMap(({ probe }) => [probe.node, probe.peer]));
    const clashes = [
      ...layout.overlaps,
      ...layout.strays.filter(({ nodes }) => nodes.some((node) => failing.has(node))),
      ...wrongResponders(scene),
    ];
    if (clashes.length === 0) return [];

    const nodes = distinct(clashes.flatMap((clash) => clash.nodes)).sort();
    const fix =
      "Give each node a range of its own: drain one of them, delete its Node, clear the network plugin's state there, and let it join again.";
    const evidence = distinct(clashes.map(({ line }) => line)).slice(0, QUOTED);
    if (!layout.rangesUsed && clashes.length === layout.overlaps.length) {
      const summary = `The pod ranges of ${list(nodes)} overlap, but the network plugin does not seem to use them.`;
      return present([], { severity: 'info', nodes, summary, evidence, fix });
    }
    const misdelivered = echoes.filter(({ fault }) => fault === 'wrong-responder');
    const lost = read.lostAt(scene, nodes).filter(({ probe }) => probe.network === 'pod' || probe.kind === 'report');
    const claims = [...misdelivered, ...lost];
    const failsNow = claims.filter(isBad).some(({ probe }) => probe.kind === 'echo');
    if (!failsNow && layout.overlaps.length === 0) return pending(claims);
    return present(claims, {
      severity: failsNow ? 'critical' : 'warning',
      nodes,
      summary: `Pod addresses clash between ${list(nodes)}, so packets for pods there ${failsNow ? 'go' : 'can go'} to the wrong node.`,
      evidence,
      fix,
    });
  },
};
