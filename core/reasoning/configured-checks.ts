import { groupBy } from '../basics/collections.ts';
import type { Statement } from '../cluster/statement.ts';
import { isUnresolved, type LookupProbe } from '../kinds/index.ts';
import { type Failure, isBad, isGood, pending, present, read, type Scene, type Verdict } from '../readings/index.ts';
import { otherNameOnSamePath } from './controls.ts';

interface CheckRule<Kind extends LookupProbe> {
  failures: Failure<Kind>[];
  subjectOf(probe: Kind): string;
  tell(proven: Failure<Kind>[], first: Failure<Kind>): Omit<Statement, 'severity'>;
}

/** One finding for each failing check from the config, once cluster DNS is known not to be the reason. */
export function judgeConfigured<Kind extends LookupProbe>(scene: Scene, rule: CheckRule<Kind>): Verdict[] {
  const isOwnFault = (failure: Failure<Kind>): boolean =>
    !isUnresolved(failure.fault) || isGood(read.control(scene, otherNameOnSamePath(scene, failure.probe), failure));
  return [...groupBy(rule.failures, ({ probe }) => rule.subjectOf(probe))].flatMap(([subject, failures]) => {
    const proof = failures.filter(isOwnFault).filter(isBad);
    const [first] = proof;
    return first ? present(failures, { severity: 'warning', subject, ...rule.tell(proof, first) }) : pending(failures);
  });
}
