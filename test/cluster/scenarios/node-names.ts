import type { Scenario } from '../scenario.ts';
import { FAULTY, SILENCE_SECONDS } from './common.ts';

export const NODE_NAMES: Scenario[] = [
  {
    name: 'node-name-missing',
    fault: 'node-name-missing',
    aggregatorOnFaultyNode: true,
    commandRoute: 'proxy',
    expect: [{ code: 'node-name-unresolvable', nodes: FAULTY, severity: 'critical' }],
  },
  {
    name: 'node-name-wrong-address',
    fault: 'node-name-wrong-address',
    expect: [{ code: 'node-name-wrong-address', nodes: FAULTY, severity: 'critical' }],
  },
  {
    name: 'node-name-unused',
    fault: 'node-name-unused',
    expect: [{ code: 'node-name-unresolvable', nodes: FAULTY, severity: 'info' }],
    holdSeconds: SILENCE_SECONDS,
  },
];
