import { targetFlaw } from '../../kinds/target.ts';
import type { Cause } from '../cause.ts';
import { judgeExtras } from '../extras.ts';
import { failuresOf } from '../view.ts';
import { faults } from '../words.ts';

export const targetUnreachable: Cause = {
  code: 'target-unreachable',
  holdRounds: 1,
  diagnose: (view) =>
    judgeExtras(
      view,
      failuresOf(view, 'target'),
      ({ target }) => target.label,
      (failures, { probe: { target } }) => {
        const flaws = failures.map((each) => (each.last.host && targetFlaw(target, each.last.host)) ?? faults([each]));
        return {
          names: [target.host],
          summary: `The configured target ${target.label} fails from pods: ${flaws[0]}.`,
          evidence: failures.map(({ probe }, index) => `from a pod on ${probe.node}: ${flaws[index]}`),
          fix: "Check the target itself and the egress rules on the way, or correct the entry under targets in whydns's config.",
        };
      },
    ),
};
