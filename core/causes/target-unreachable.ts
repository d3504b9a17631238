import { targetFlaw } from '../kinds/index.ts';
import { read } from '../readings/index.ts';
import { type Cause, judgeConfigured } from '../reasoning/index.ts';

export const targetUnreachable: Cause = {
  code: 'target-unreachable',
  after: ['dns-replica-stale', 'dns-upstream-timeout', 'dns-upstream-inconsistent'],
  diagnose: (scene) =>
    judgeConfigured(scene, {
      failures: read.failuresOf(scene, 'target'),
      subjectOf: ({ target }) => target.label,
      tell(failures, { probe: { target } }) {
        const flaws = failures.map((each) => (each.host && targetFlaw(target, each.host)) ?? read.faults([each]));
        return {
          names: [target.host],
          summary: `The configured target ${target.label} fails from pods: ${flaws[0]}.`,
          evidence: failures.map(({ probe }, index) => `from a pod on ${probe.node}: ${flaws[index]}`),
          fix: "Check the target itself and the egress rules on the way, or correct the entry under targets in whydns's config.",
        };
      },
    }),
};
