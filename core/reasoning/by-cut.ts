// For faults that cut the pods on some nodes off from the rest.
import { addTo, commonest, distinct, filterBy, memoized } from '../basics/collections.ts';
import { share } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import type { EchoProbe } from '../kinds/index.ts';
import type { Failure, Holds, Scene, Size, Verdict } from '../readings/index.ts';
import { isUnknown, pending, present, read } from '../readings/index.ts';
import { describeNodes } from './cause.ts';

// However many nodes are cut off, follow-ups go to this many, and to this many pairs of each.
const NODES_EXAMINED = 12;
const PAIRS_EXAMINED = 3;
// The lines on the paths between the hosts count no more pairs than this.
const PAIRS_COMPARED = 1000;

export type Pairs = Failure<EchoProbe>[];

/** A cut, and those of its blamed nodes that one cause accounts for. */
export interface Side {
  cut: read.Cut;
  nodes: string[];
  /** The nodes in words. */
  where: string;
  /** The broken echoes at those nodes. */
  pairs: Pairs;
}

interface CutRule {
  size?: Size;
  /** Is given one blamed node at a time, with all of its broken pairs. */
  holds(pairs: Pairs, node: string, cut: read.Cut): Holds;
  claims(side: Side): Failure[];
  /** What later causes must leave alone while the verdict is pending. By default it is `claims`. */
  holdsUp?(side: Side): Failure[];
  tell(side: Side, claims: Failure[]): Statement;
}

export function sideOf(scene: Scene, cut: read.Cut, nodes = [...cut.blamed.keys()]): Side {
  const pairs = distinct(nodes.flatMap((node) => cut.blamed.get(node) ?? []));
  return { cut, nodes, where: describeNodes(scene, nodes), pairs };
}

export function judgeCut(scene: Scene, rule: CutRule): Verdict[] {
  const cut = read.cut(scene, rule.size);
  if (!cut) return [];
  const examined = new Map<string, Holds>();
  const having = (holds: Holds): number => [...examined.values()].filter((each) => each === holds).length;
  for (const [node, pairs] of cut.blamed) {
    // Where two faults meet, the next cause examines the first nodes that this one leaves, so this one does too.
    const isMixed = having('yes') > 0 && having('no') > 0 && having('no') < NODES_EXAMINED;
    if (examined.size >= NODES_EXAMINED * (isMixed ? 2 : 1)) break;
    if (pairs.length > 0) examined.set(node, rule.holds(pairs, node, cut));
  }
  // The nodes that were not examined go with the majority.
  const usual = commonest(examined.values()) ?? 'no';
  const nodes = [...cut.blamed.keys()].filter((node) => (examined.get(node) ?? usual) !== 'no');
  if (nodes.length === 0) return [];
  const side = sideOf(scene, cut, nodes);
  if (isUnknown(cut) || having('maybe') > 0) return pending((rule.holdsUp ?? rule.claims)(side));
  const claims = rule.claims(side);
  return present(claims, { nodes, ...rule.tell(side, claims) });
}

/** Where only the aggregator's node reports, a cut around it looks just like a cut between all nodes. */
export function unlessUnheard({ cut, nodes, where }: Side, told: Statement): Statement {
  if (cut.unheard.length === 0) return told;
  return {
    ...told,
    nodes: [...nodes, ...cut.unheard].sort(),
    tied: true,
    summary: `${told.summary} The aggregator runs on ${where} and hears of no other pair of nodes, so the fault may be there or on every node.`,
    fix: `First test between two nodes other than ${where}. If that fails too, the following applies to every node. ${told.fix}`,
  };
}

export const fewOf = <T>(pairs: T[]): T[] => pairs.slice(0, PAIRS_EXAMINED);

/** The pairs that say most about a blamed node are those whose other end is not blamed, if it has any. */
export function ownPairs({ blamed }: read.Cut, pairs: Pairs): Pairs {
  const alone = pairs.filter(({ probe }) => !blamed.has(probe.node) || !blamed.has(probe.peer));
  return fewOf(alone.length > 0 ? alone : pairs);
}

/** For each node, those with which it still has a working pair. */
const partnersIn = memoized((working: read.Cut['working']) => {
  const partners = new Map<string, string[]>();
  for (const key of working) {
    const [a = '', b = ''] = key.split(' ');
    addTo(partners, a, b);
    addTo(partners, b, a);
  }
  return partners;
});

/** Whether the cut lies between a node and any of these others. */
function separates({ cut, nodes }: Side): (node: string, others: string[]) => boolean {
  const blamed = new Set(nodes);
  const amongBlamed = filterBy((node: string) => blamed.has(node));
  return (a, others) =>
    (blamed.has(a) ? others : amongBlamed(others)).some(
      (b) => a !== b && (cut.working.size === 0 || !cut.working.has(read.pairKey(a, b))),
    );
}

/** The failures whose packets had to cross the cut. Echoes between host networks cross only the underlay. */
export function crossing(scene: Scene, side: Side, layer: 'overlay' | 'underlay'): Failure[] {
  const isCut = separates(side);
  const own = new Set<Failure>(side.pairs);
  const suspects = new Set([...side.nodes, ...side.cut.unheard]);
  return scene.failures.filter((failure) => {
    const { probe } = failure;
    if (own.has(failure)) return true;
    if (read.lostBehindIngress(failure)) return read.beganWith(scene, failure, side.cut);
    if (probe.kind === 'kubelet-dial') return layer === 'underlay' && suspects.has(probe.node);
    if (probe.kind === 'echo' && probe.network === 'host' && layer === 'overlay') return false;
    if (side.cut.transport === 'tcp' && 'transport' in probe && probe.transport === 'udp') return false;
    const wasLost = probe.kind === 'report' ? read.hasSoundPod(scene, failure) : read.gotNoReply(failure);
    return wasLost && isCut(probe.node, read.farEnds(scene, failure));
  });
}

/** The lines that every finding about a cut has. The cut's note on the blame is left to the cause. */
export function cutEvidence(scene: Scene, { cut, nodes, where, pairs }: Side): string[] {
  const blamed = new Set(nodes);
  const inbound = pairs.some(({ probe }) => blamed.has(probe.peer));
  const outbound = pairs.some(({ probe }) => blamed.has(probe.node));
  const direction = inbound && outbound ? 'to and from' : inbound ? 'to' : 'from';
  const probes = pairs.slice(0, PAIRS_COMPARED).map(({ probe }) => read.hostProbes(scene, probe));
  const echoes = probes.map(({ echo }) => read.latest(scene, echo));
  const kubelets = probes.map(({ kubelet }) => read.latest(scene, kubelet)).filter(read.wasTried);
  return distinct([
    `pod to pod${cut.transport === 'tcp' ? ' over TCP' : ''}, ${direction} ${where}: ${read.tally(pairs, cut)}`,
    `host to host, same pairs: ${read.tally(echoes, cut)}`,
    kubelets.length > 0 ? `host to the kubelet's port, same pairs: ${read.tally(kubelets, cut)}` : undefined,
    cut.direction,
  ]);
}

/** What the cut does to cluster DNS, as the end of a sentence. Each lookup goes to a random replica. */
export function dnsImpact({ topology }: Scene, side: Side, joint = 'so'): string {
  const { replicas } = topology.dns;
  const blamed = new Set(side.nodes);
  let lost = 0;
  for (const node of replicas.flatMap((replica) => replica.node ?? [])) {
    const clients = blamed.has(node) ? topology.nodes : blamed;
    const spared = distinct([node, ...(partnersIn(side.cut.working).get(node) ?? [])]);
    lost += clients.size - spared.filter((client) => clients.has(client)).length;
  }
  if (lost === 0 || side.cut.unheard.length > 0 || side.cut.transport === 'tcp') return '';
  return `, ${joint} ${share(lost / (topology.nodes.size * replicas.length))} cluster DNS lookups time out`;
}
