import { judgeHistory } from '../judge-history.ts';
import { judgeLifecycle } from '../judge-lifecycle.ts';
import type { Scenario } from '../scenario.ts';
import { FAULTY } from './common.ts';

export const CONFIG: Scenario[] = [
  {
    name: 'config-invalid',
    fault: 'config-misspelt',
    expect: [{ code: 'config-invalid', severity: 'warning' }],
    repairs: true,
  },
  {
    name: 'name-check-failed',
    fault: 'configured-name-moved',
    expect: [{ code: 'name-check-failed', names: ['db.example.com'] }],
    repairs: true,
  },
  {
    name: 'target-unreachable',
    fault: 'configured-target-blocked',
    expect: [{ code: 'target-unreachable', names: ['www.example.com'] }],
    repairs: true,
  },
  {
    name: 'finding-lifecycle',
    fault: 'overlay-cut-muted',
    expect: [{ code: 'overlay-broken', nodes: FAULTY }],
    judge: judgeLifecycle,
  },
  { name: 'history', fault: 'blip-then-typo', expect: [{ code: 'dns-config-broken' }], judge: judgeHistory },
];
