import type { Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY } from './common.ts';

export const BLIND_SPOTS: Scenario[] = [
  {
    name: 'agent-missing',
    fault: 'agent-image-missing',
    expect: [{ code: 'agent-missing', nodes: FAULTY, severity: 'warning' }],
    sweepFirst: true,
    // Two minutes of grace, then the usual limit.
    limitSeconds: 150,
  },
  {
    name: 'probe-port-blocked',
    fault: 'probe-port-blocked',
    expect: [{ code: 'probe-blocked', nodes: EVERY_NODE, severity: 'warning' }],
    allAgentsReport: true,
  },
  {
    name: 'probe-default-deny',
    fault: 'probe-default-deny',
    expect: [{ code: 'probe-blocked', nodes: EVERY_NODE, severity: 'warning' }],
    allAgentsReport: true,
  },
  {
    name: 'unexplained-failure',
    fault: 'service-name-rewritten',
    expect: [{ code: 'unexplained-failure', names: ['web.lab.svc.cluster.local'] }],
  },
];
