import type { Scenario } from '../scenario.ts';

export const FRESH_INSTALL: Scenario[] = [
  { name: 'install', installs: true, expect: [], allAgentsReport: true, ci: true },
  { name: 'ndots-overhead', expect: [{ code: 'ndots-overhead', severity: 'info' }], ci: true },
];
