import type { Expectation, Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY } from './common.ts';

// Each port has its turn every 20 s, so a wrong finding takes longer to open than most.
const SILENCE_SECONDS = 50;
const WEBHOOK = { code: 'webhook-unreachable', nodes: FAULTY, names: ['check.shop.example.com'] };

function finds(name: string, finding: Expectation): Scenario {
  return { name, fault: name, expect: [finding], limitSeconds: 90 };
}

const staysQuiet = (name: string): Scenario => ({ name, fault: name, expect: [], holdSeconds: SILENCE_SECONDS });

export const PORTS: Scenario[] = [
  finds('low-ports-filtered', { code: 'pod-ports-filtered', nodes: EVERY_NODE }),
  finds('port-range-filtered-at-node', { code: 'pod-ports-filtered', nodes: FAULTY }),
  finds('only-dns-between-nodes', { code: 'pod-ports-filtered', nodes: EVERY_NODE }),
  finds('webhook-url-port-closed', { ...WEBHOOK, severity: 'critical' }),
  { ...finds('webhook-service-port-closed', { ...WEBHOOK, severity: 'warning' }), repairs: true },
  finds('aggregated-api-rejected', { ...WEBHOOK, names: ['v1.shop.example.com'], severity: 'critical' }),
  staysQuiet('unused-ports-closed'),
  { ...staysQuiet('policy-closes-agent-ports'), failsProbes: true },
];
