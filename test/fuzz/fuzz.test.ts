import fc from 'fast-check';
import { test } from 'vitest';
import { TARGETS } from './targets.ts';

test.each(TARGETS)('$name', ({ property, runs }) => fc.assert(property, { seed: 53, numRuns: runs }));
