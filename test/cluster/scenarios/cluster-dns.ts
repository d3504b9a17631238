import type { Scenario } from '../scenario.ts';
import { FAULTY } from './common.ts';

export const CLUSTER_DNS: Scenario[] = [
  {
    name: 'dns-replica-down',
    fault: 'dns-replica-deaf',
    faultyNode: 'with-dns',
    expect: [{ code: 'dns-replica-down', nodes: FAULTY }],
    allAgentsReport: true,
  },
  {
    name: 'dns-scaled-to-zero',
    fault: 'dns-scaled-to-zero',
    expect: [{ code: 'dns-no-endpoints', severity: 'critical' }],
    allAgentsReport: true,
  },
  {
    name: 'upstream-silent',
    fault: 'upstream-silent',
    expect: [{ code: 'dns-upstream-timeout' }],
    allAgentsReport: true,
    ci: true,
  },
  {
    name: 'upstream-cut-one-replica',
    fault: 'upstream-cut-one-replica',
    faultyNode: 'with-dns',
    expect: [{ code: 'dns-upstream-timeout' }],
  },
];
