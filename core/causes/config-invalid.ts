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
      fix: `Correct config.yaml with: kubectl -n ${inventory.namespace} edit configmap whydns-config, or where it is generated. Lines count from the start of config.yaml.`,
    });
  },
};
