import { command, endingIn } from '../basics/shell.ts';
import { present } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';

export const configInvalid: Cause = {
  code: 'config-invalid',
  after: [],
  holdRounds: 0,
  diagnose({ settings: { configProblems }, inventory }) {
    if (configProblems.length === 0) return [];
    return present([], {
      severity: 'warning',
      summary: `whydns's config was rejected, and the last good one stays in force: ${configProblems[0]}.`,
      evidence: configProblems,
      ...endingIn(
        'Lines count from the start of config.yaml. Correct it where it is generated, or with',
        command`kubectl -n ${inventory.namespace} edit configmap whydns-config`,
      ),
    });
  },
};
