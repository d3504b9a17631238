// Stands in for a kind that a newer whydns saved, so that its bundle still opens and its failures still show.

import type { Probe } from '../probes/probe.ts';
import { asker } from '../probes/words.ts';
import { plainTimeout } from './common.ts';
import { judgeDelivery } from './faults.ts';
import type { Traits } from './kind.ts';

export const foreign: Traits<Probe> = {
  runsOn: 'agent',
  pacedBy: 'agent',
  isLookup: false,
  wire: undefined,
  level: () => 0,

  judge: (_, outcome) => judgeDelivery(outcome),
  sameTarget: () => true,
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: () => 'cluster',
  sharedAddress: () => undefined,
  leavesCluster: () => false,
  timeoutMs: plainTimeout,
  mayOverlap: () => false,
  bursts: undefined,

  describe: (probe) => `a ${probe.kind} probe from ${asker(probe)}`,
  check: () => undefined,
  areas: {},
};
