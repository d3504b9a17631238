import type { Scenario } from '../scenario.ts';

export const LAYOUTS: Scenario[] = [];
