// Faults in whydns itself: it must not crash or blame the cluster, must say what it cannot see, and must recover.
import { judgeHalfOpen, judgePause, judgePortTaken, judgeWrongClock } from '../own-faults/agents.ts';
import { judgeFirstStart } from '../own-faults/first-start.ts';
import {
  judgeCaRenewal,
  judgeRenewal,
  judgeSecretDeleted,
  judgeSecretLost,
  judgeTokenRotation,
} from '../own-faults/keys.ts';
import { judgeSharing } from '../own-faults/sharing.ts';
import { chooseOtherRevision, judgeMixedVersions } from '../own-faults/versions.ts';
import type { Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY } from './common.ts';

const quiet = (name: string, judge: Scenario['judge']): Scenario => ({ name, fault: name, expect: [], judge });

const mixedVersions = (name: string): Scenario => ({
  name,
  fault: name,
  faultyNode: 'with-dns',
  expect: [{ code: 'overlay-broken', nodes: FAULTY }],
  whySkipped: chooseOtherRevision,
  judge: judgeMixedVersions,
});

const sharing = (name: string, aggregatorOnFaultyNode: boolean): Scenario => ({
  name,
  fault: 'shared-connections',
  aggregatorOnFaultyNode,
  expect: [{ code: 'overlay-broken', nodes: FAULTY }],
  judge: judgeSharing,
});

export const OWN_FAULTS: Scenario[] = [
  {
    name: 'outage-before-install',
    fault: 'outage-before-install',
    expect: [{ code: 'overlay-broken', nodes: EVERY_NODE }, { code: 'dns-no-endpoints' }],
    judge: judgeFirstStart,
  },
  quiet('connections-half-open', judgeHalfOpen),
  quiet('agents-paused', judgePause),
  quiet('agent-clock-wrong', judgeWrongClock),
  quiet('host-port-taken', judgePortTaken),
  quiet('tokens-rotate', judgeTokenRotation),
  quiet('certificate-ending', judgeRenewal),
  quiet('ca-ending', judgeCaRenewal),
  quiet('secret-deleted', judgeSecretDeleted),
  quiet('secret-lost', judgeSecretLost),
  sharing('shared-connections', false),
  sharing('shared-connections-cut-at-aggregator', true),
  mixedVersions('other-agents'),
  mixedVersions('other-aggregator'),
];
