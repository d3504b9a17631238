import type { Outcome } from '../../core/probes/outcome.ts';

export type Result = Omit<Outcome, 'at' | 'rttMs'> & { delayMs?: number };
