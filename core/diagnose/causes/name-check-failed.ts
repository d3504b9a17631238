import { list } from '../../basics/words.ts';
import { describeProbe } from '../../kinds/traits.ts';
import { recordsOf } from '../../probes/answer.ts';
import { isUnresolved } from '../../probes/fault.ts';
import type { Cause } from '../cause.ts';
import { judgeExtras } from '../extras.ts';
import { dnsFailures } from '../view.ts';
import { faults } from '../words.ts';

export const nameCheckFailed: Cause = {
  code: 'name-check-failed',
  holdRounds: 1,
  diagnose: (view) =>
    judgeExtras(
      view,
      dnsFailures(view, 'extra'),
      ({ type, name }) => `${name}/${type}`,
      (failures, { probe, last }) => {
        const got = last.fault === 'wrong-answer' ? list(recordsOf(last.answer, probe.type)) : faults(failures);
        return {
          names: [probe.name],
          summary: `The configured name ${probe.name} (${probe.type}) gives ${got}${probe.expected ? `, where ${list(probe.expected)} is expected` : ''}.`,
          evidence: failures.map((failure) => `${describeProbe(failure.probe)}: ${faults([failure])}`),
          fix: isUnresolved(last.fault)
            ? "Check the name's own servers and any forwarding rule for it, since other names resolve."
            : "Correct the record, or the entry under names in whydns's config.",
        };
      },
    ),
};
