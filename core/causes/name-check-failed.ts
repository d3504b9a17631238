import { list } from '../basics/words.ts';
import { describeProbe, isUnresolved, recordsOf } from '../kinds/index.ts';
import { read } from '../readings/index.ts';
import { type Cause, judgeConfigured } from '../reasoning/index.ts';

export const nameCheckFailed: Cause = {
  code: 'name-check-failed',
  after: ['dns-replica-stale', 'dns-upstream-timeout', 'dns-upstream-inconsistent'],
  diagnose: (scene) =>
    judgeConfigured(scene, {
      failures: read.dnsFailures(scene, 'extra'),
      subjectOf: ({ type, name }) => `${name}/${type}`,
      tell(failures, { probe, fault, answer }) {
        const got = fault === 'wrong-answer' ? list(recordsOf(answer, probe.type)) : read.faults(failures);
        return {
          names: [probe.name],
          summary: `The configured name ${probe.name} (${probe.type}) gives ${got}${probe.expected ? `, where ${list(probe.expected)} is expected` : ''}.`,
          evidence: failures.map((failure) => `${describeProbe(failure.probe)}: ${read.faults([failure])}`),
          fix: isUnresolved(fault)
            ? "Check the name's own servers and any forwarding rule for it, since other names resolve."
            : "Correct the record, or the entry under names in whydns's config.",
        };
      },
    }),
};
