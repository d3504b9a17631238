// What real connections show of whether anything enforces the policies. Kubernetes stores them either way.
import type { AdminPolicy } from '../../policy/admin.ts';
import type { PolicyFacts } from '../../policy/facts.ts';
import type { Direction } from '../../policy/rules.ts';
import { type Denial, DIRECTIONS, type Judged } from '../../policy/sides.ts';
import type { Dial, ReachBackend } from '../model/measurement.ts';

/** A plugin may enforce one kind and ignore another. */
export type Kind = 'NetworkPolicy' | AdminPolicy['kind'];

/** A connection that a policy denies, and what became of it. */
export interface Witness {
  kind: Kind;
  direction: Direction;
  /** Where that policy would be enforced. */
  node?: string;
  who: string;
  backend: ReachBackend;
  /** `passed-somehow` means that a plugin's own policy, which could not be listed, may have let it through. */
  fate: 'dropped' | 'passed' | 'passed-somehow';
}

export const kindOf = (denial: Denial): Kind => (denial.by === 'rule' ? denial.match.policy.kind : 'NetworkPolicy');
export const nodeAt = (direction: Direction, { flow }: Judged): string | undefined =>
  (direction === 'Egress' ? flow.from : flow.to).node;

export function witnessesOf(who: string, judged: Judged, dial: Dial | undefined, backend: ReachBackend): Witness[] {
  // Some plugins reject what they deny, so a refusal does not show that a connection got through.
  const passed = dial?.ending === 'answered';
  const dropped =
    dial?.ending !== undefined &&
    !passed &&
    [backend.control, backend.direct].some((each) => each?.ending === 'answered');
  return DIRECTIONS.flatMap((direction) => {
    const { allowed, denial, plugins } = judged[direction];
    if (allowed !== false || !denial || !(passed || dropped)) return [];
    const fate = dropped ? 'dropped' : plugins.length > 0 ? 'passed-somehow' : 'passed';
    return [{ kind: kindOf(denial), direction, node: nodeAt(direction, judged), who, backend, fate }];
  });
}

/** The witness that speaks for a kind on a node: one from that node, or else any, with a dropped one first. */
export function witnessFor(witnesses: Witness[], kind: Kind, node: string | undefined): Witness | undefined {
  const ofKind = witnesses.filter((each) => each.kind === kind);
  const here = ofKind.filter((each) => each.node === node);
  const asked = here.length > 0 ? here : ofKind;
  return asked.find(({ fate }) => fate === 'dropped') ?? asked[0];
}

/** The same facts, as a plugin that ignores this kind sees them. */
export function ignoring(facts: PolicyFacts, kind: Kind): PolicyFacts {
  if (kind === 'NetworkPolicy')
    return { ...facts, namespaces: facts.namespaces.map((each) => ({ ...each, policies: [] })) };
  return {
    ...facts,
    admin: typeof facts.admin === 'string' ? facts.admin : facts.admin.filter((each) => each.kind !== kind),
  };
}
