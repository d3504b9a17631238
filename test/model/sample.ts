// `npm test` plays a sample of the model's scenarios, and `npm run test:model` all of them.
import { inject, test } from 'vitest';

const QUICK = inject('quick');

/** The rows of a table to play. The sample is its first `count`. */
export const sample = (rows, count = 1) => (QUICK ? rows.slice(0, count) : rows);

/** Of generated cases, the sample is the first few whose clusters are small. */
export const smallSample = (cases, count) =>
  sample(QUICK ? cases.filter(([, { nodes }]) => nodes <= 10) : cases, count);

const leaveOut = () => {};

/** Declares a test that is no part of the sample. */
export const slowTest = QUICK ? Object.assign(leaveOut, { each: () => leaveOut }) : test;
