import type { Scenario } from '../scenario.ts';

export const SERVICES: Scenario[] = [];
