import { groupBy } from '../basics/collections.ts';
import type { Statement } from '../cluster/statement.ts';
import { isUnresolved } from '../probes/fault.ts';
import type { LookupProbe } from '../probes/probe.ts';
import { pending, present, type Verdict } from './cause.ts';
import { otherNameOnSamePath } from './travel.ts';
import type { Failure, View } from './view.ts';

/** One finding for each failing check of the operator's own, once cluster DNS is known not to be the reason. */
export function judgeExtras<Kind extends LookupProbe>(
  view: View,
  all: Failure<Kind>[],
  subjectOf: (probe: Kind) => string,
  describe: (failures: Failure<Kind>[], first: Failure<Kind>) => Omit<Statement, 'severity'>,
): Verdict[] {
  return [...groupBy(all, ({ probe }) => subjectOf(probe))].map(([subject, failures]) => {
    const proof = failures.filter((failure) => {
      const ownFault =
        !isUnresolved(failure.last.fault) || view.check(otherNameOnSamePath(view, failure.probe), failure) === 'works';
      return ownFault && failure.confirmed;
    });
    const [first] = proof;
    return first ? present(failures, { severity: 'warning', subject, ...describe(proof, first) }) : pending(failures);
  });
}
