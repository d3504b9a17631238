import type { Health } from './health.ts';

export const STEPS = ['object', 'address', 'record', 'connection', 'challenge', 'certificate', 'backend'] as const;

export type StepName = (typeof STEPS)[number];

export interface Step {
  name: StepName;
  /** `none` where there is nothing to check, as with no live Challenge. */
  health: Health | 'none';
  lines: string[];
}

/** What a step shows by itself, before the host's verdict is applied. */
export type Seen = [health: Step['health'], lines: (string | undefined)[]];

export const okIf = (holds: boolean): Health => (holds ? 'ok' : 'unknown');
