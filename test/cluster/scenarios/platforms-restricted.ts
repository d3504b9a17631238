// Clusters that forbid the host network and Roles in kube-system, or whose published keys cannot verify a token.
import { judgeRestricted, judgeUnusableKeys } from '../restricted.ts';
import type { Scenario } from '../scenario.ts';
import { FAULTY } from './common.ts';

export const PLATFORMS_RESTRICTED: Scenario[] = [
  // One scenario stages both faults in turn, since each change of the install takes longer than a verdict.
  {
    name: 'restricted-profile',
    faultyNode: 'with-dns',
    expect: [{ code: 'overlay-broken', nodes: FAULTY }, { code: 'dns-upstream-timeout' }],
    judge: judgeRestricted,
  },
  { name: 'signing-keys-unreadable', fault: 'signing-keys-unreadable', expect: [], judge: judgeUnusableKeys },
  { name: 'signing-key-twice', fault: 'signing-key-twice', expect: [], judge: judgeUnusableKeys },
];
