// For faults that lie in one node and show in its own probes.
import { groupBy } from '../basics/collections.ts';
import type { Statement } from '../cluster/statement.ts';
import { pending, present, type Verdict } from './cause.ts';
import type { Check, Failure } from './view.ts';

// However many nodes fail, follow-ups go to this many at a time, and no more than that many are tried.
const NODES_EXAMINED = 4;
const NODES_TRIED = 16;

export interface NodeRule<Suspect extends Failure, Proof> {
  suspects: Suspect[];
  /** Given the node's most lasting failure. `works` where the cause fits. */
  test(failure: Suspect): Proof & { check: Check };
  claims(nodes: Set<string>): Failure[];
  statement(nodes: string[], proofs: (Proof & { failure: Suspect })[]): Omit<Statement, 'nodes'>;
}

const recentFailures = ({ series }: Failure): number => series.samples.filter(({ fault }) => fault).length;

/** A lapse that a burst has just shown, as one that is being examined, goes before a new one. */
function weight(failure: Failure): number {
  return failure.last.more?.burst || recentFailures(failure) > 1 ? 2 + +failure.confirmed : 1;
}

export function judgeNodes<Suspect extends Failure, Proof>(rule: NodeRule<Suspect, Proof>): Verdict[] {
  const worstFirst = rule.suspects.toSorted((a, b) => weight(b) - weight(a) || (a.probe.id < b.probe.id ? -1 : 1));
  const proofs: (Proof & { failure: Suspect })[] = [];
  const unsure = new Set<string>();
  const unexamined: string[] = [];
  let tried = 0;
  for (const [node, [failure]] of groupBy(worstFirst, ({ probe }) => probe.node)) {
    if (!failure) continue;
    if (proofs.length + unsure.size >= NODES_EXAMINED || tried++ >= NODES_TRIED) {
      if (weight(failure) > 1) unexamined.push(node);
      continue;
    }
    const proof = rule.test(failure);
    if (proof.check === 'works') proofs.push({ ...proof, failure });
    else if (proof.check === 'unknown') unsure.add(node);
  }

  // Those that keep failing and were not examined go with those that were.
  const nodes = proofs.map(({ failure }) => failure.probe.node);
  if (proofs.length > unsure.size) nodes.push(...unexamined);
  else if (unsure.size > 0) for (const node of unexamined) unsure.add(node);
  nodes.sort();
  const verdicts = unsure.size > 0 ? [pending(rule.claims(unsure))] : [];
  if (nodes.length === 0) return verdicts;
  return [present(rule.claims(new Set(nodes)), { ...rule.statement(nodes, proofs), nodes }), ...verdicts];
}

/** A control's word counts once the failure is confirmed. */
export function onceConfirmed(failure: Failure, check: Check): Check {
  return check === 'works' && !failure.confirmed ? 'unknown' : check;
}
