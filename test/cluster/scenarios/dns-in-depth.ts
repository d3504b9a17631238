import type { Scenario } from '../scenario.ts';

export const DNS_IN_DEPTH: Scenario[] = [];
