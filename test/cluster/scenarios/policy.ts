import type { Scenario } from '../scenario.ts';

export const POLICY: Scenario[] = [];
