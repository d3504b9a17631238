// For faults that lie in one node and show in its own probes.
import { groupBy } from '../basics/collections.ts';
import type { Statement } from '../cluster/statement.ts';
import { type Failure, type Holds, pending, present, read, type Scene, type Verdict } from '../readings/index.ts';
import { describeNodes } from './cause.ts';

// However many nodes fail, follow-ups go to this many at a time, and no more than that many are tried.
const NODES_EXAMINED = 4;
const NODES_TRIED = 16;

interface NodeRule<Suspect extends Failure, Proof> {
  suspects: Suspect[];
  /** Is given each node's most lasting failure. Whatever else it returns is passed on to `tell`. */
  test(failure: Suspect): Proof & { holds: Holds };
  claims(nodes: Set<string>): Failure[];
  tell(found: { where: string; failures: Suspect[]; proofs: Proof[] }): Omit<Statement, 'nodes'>;
}

export function judgeNodes<Suspect extends Failure, Proof>(scene: Scene, rule: NodeRule<Suspect, Proof>): Verdict[] {
  // Among equals, the nodes whose examination has begun are finished before others are started.
  const worstFirst = rule.suspects
    .map((failure) => ({ failure, weight: read.weightOf(failure), hasBegun: +read.isBeingMeasured(scene, failure) }))
    .sort(
      (a, b) => b.weight - a.weight || b.hasBegun - a.hasBegun || (a.failure.probe.id < b.failure.probe.id ? -1 : 1),
    )
    .map(({ failure }) => failure);
  const proven = new Map<Suspect, Proof>();
  const unsure: string[] = [];
  const unexamined: string[] = [];
  let tried = 0;
  for (const [node, [failure]] of groupBy(worstFirst, ({ probe }) => probe.node)) {
    if (!failure) continue;
    if (proven.size + unsure.length >= NODES_EXAMINED || tried++ >= NODES_TRIED) {
      if (read.weightOf(failure) > 0) unexamined.push(node);
      continue;
    }
    const proof = rule.test(failure);
    if (proof.holds === 'yes') proven.set(failure, proof);
    else if (proof.holds === 'maybe') unsure.push(node);
  }

  // The nodes that keep failing and were not examined go with the majority of those that were.
  const failures = [...proven.keys()];
  const isMostlyProven = proven.size > unsure.length;
  const nodes = [...failures.map(({ probe }) => probe.node), ...(isMostlyProven ? unexamined : [])].sort();
  const waiting = new Set(isMostlyProven ? unsure : [...unsure, ...unexamined]);
  const verdicts = unsure.length > 0 ? pending(rule.claims(waiting)) : [];
  if (nodes.length === 0) return verdicts;
  const told = rule.tell({ where: describeNodes(scene, nodes), failures, proofs: [...proven.values()] });
  return [...present(rule.claims(new Set(nodes)), { ...told, nodes }), ...verdicts];
}
