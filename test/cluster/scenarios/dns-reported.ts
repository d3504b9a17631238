// Faults of cluster DNS that were taken from public reports.
import type { Expectation, Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY } from './common.ts';

const staged = (name: string, expected: Expectation): Scenario => ({
  name,
  fault: name,
  expect: [{ severity: 'critical', ...expected }],
  allAgentsReport: true,
});

const SERVICE_MISSING: Expectation = { code: 'dns-service-missing', nodes: [], names: ['10.96.0.10'] };

export const DNS_REPORTED: Scenario[] = [
  staged('dns-service-recreated', SERVICE_MISSING),
  staged('dns-service-deleted', SERVICE_MISSING),
  staged('dns-target-port-mixed-up', { code: 'dns-no-endpoints', nodes: [] }),
  staged('upstream-moved', { code: 'dns-upstream-timeout', nodes: [], names: ['192.168.77.1'] }),
  staged('kubelet-no-cluster-dns', { code: 'kubelet-dns-mismatch', nodes: FAULTY }),
  { ...staged('node-cache-upstream-dead', { code: 'dns-upstream-timeout', nodes: EVERY_NODE }), repairs: true },
];
