import type { Scenario } from '../scenario.ts';

export const PATHS_IN_DEPTH: Scenario[] = [];
