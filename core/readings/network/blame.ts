// Decides which nodes a set of broken pairs points at. Knows nothing of probes.
import { addTo, distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';

export type Pair = readonly [string, string];

export interface Blame {
  nodes: string[];
  /** What the pairs show beyond the nodes, or cannot show. */
  note?: string;
  /** Both ends of some pair are named, for want of a third node. */
  tied?: boolean;
}

function neighbours(pairs: Pair[]): Map<string, string[]> {
  const result = new Map<string, string[]>();
  for (const [a, b] of pairs) {
    addTo(result, a, b);
    addTo(result, b, a);
  }
  return result;
}

/** A label value whose nodes reach each other, and none of the rest. */
function byLabel(broken: Pair[], working: Pair[], labels: Map<string, Record<string, string>>): Blame | undefined {
  const groups = (broken[0] ?? []).flatMap((node) => Object.entries(labels.get(node) ?? {}));
  const dividing = groups.flatMap(([key, value]) => {
    const inside = (node: string): boolean => labels.get(node)?.[key] === value;
    const crosses = ([a, b]: Pair): boolean => inside(a) !== inside(b);
    if (key === 'kubernetes.io/hostname' || !broken.every(crosses) || working.some(crosses)) return [];
    const members = [...labels.keys()].filter(inside);
    const others = [...labels.keys()].filter((node) => !inside(node));
    return [{ label: `${key}=${value}`, members, others }];
  });
  const best = dividing.toSorted((a, b) => a.members.length - b.members.length)[0];
  if (!best) return undefined;
  const { label, members, others } = best;
  const note = `the label ${label} divides the nodes: every broken pair crosses it, and no working pair does`;
  if (members.length !== others.length) return { nodes: members.length < others.length ? members : others, note };
  return { nodes: [...members, ...others], note: `${note}; the evidence cannot say which side is at fault` };
}

/** The nodes outside the largest group that still talks. */
function outsideLargestGroup(broken: Pair[], working: Pair[]): Blame | undefined {
  const links = neighbours(working);
  const groupOf = new Map<string, string[]>();
  for (const start of distinct([...links.keys(), ...broken.flat()])) {
    if (groupOf.has(start)) continue;
    const group = [start];
    groupOf.set(start, group);
    for (const node of group) {
      for (const next of links.get(node) ?? []) {
        if (groupOf.has(next)) continue;
        groupOf.set(next, group);
        group.push(next);
      }
    }
  }
  const [largest, second] = distinct(groupOf.values()).sort((a, b) => b.length - a.length);
  if (!largest || !second || largest.length < 2) return undefined;
  if (largest.length === second.length) {
    const note = `${list(largest)} reach each other, as do ${list(second)}; the evidence cannot say which side is at fault`;
    return { nodes: [...groupOf.keys()], note };
  }
  return { nodes: distinct(broken.flat()).filter((node) => groupOf.get(node) !== largest) };
}

/** Few nodes that touch every pair. Nodes that the pairs point at equally are all named. */
export function cover(broken: Pair[]): Blame {
  const nodes = new Set<string>();
  let note: string | undefined;
  for (let left = broken; left.length > 0; left = left.filter(([a, b]) => !nodes.has(a) && !nodes.has(b))) {
    const degrees = [...neighbours(left)].map(([node, others]) => ({ node, degree: new Set(others).size }));
    const top = degrees.reduce((most, { degree }) => Math.max(most, degree), 0);
    for (const { node, degree } of degrees) if (degree === top) nodes.add(node);
    if (top === 1)
      note = `the evidence cannot say which end is at fault: ${list(left.map((pair) => pair.toSorted().join(' – ')))}`;
  }
  return { nodes: [...nodes], note, tied: note !== undefined };
}

export function blame(broken: Pair[], working: Pair[], labels: Map<string, Record<string, string>>): Blame {
  const labelled = byLabel(broken, working, labels);
  // Pairs that all end at one node say nothing against the others of its label.
  const [hub, second] = labelled ? cover(broken).nodes : [];
  if (labelled && (second !== undefined || labelled.nodes.every((node) => node === hub))) return labelled;

  if (working.length === 0) {
    const covered = cover(broken);
    const { nodes } = covered;
    if (covered.tied) return covered;
    if (nodes.length > 1) return { nodes: distinct(broken.flat()) };
    return { nodes, note: `no pair without ${nodes[0]} could be tested, so the fault may be wider` };
  }

  const cutOff = outsideLargestGroup(broken, working) ?? { nodes: [] };
  const explained = new Set(cutOff.nodes);
  const rest = cover(broken.filter(([a, b]) => !explained.has(a) && !explained.has(b)));
  return { nodes: [...cutOff.nodes, ...rest.nodes], note: cutOff.note ?? rest.note, tied: rest.tied };
}
