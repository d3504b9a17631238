import type fc from 'fast-check';

/** One property. `npm test` and `npm run fuzz` run the same ones. */
export interface Target {
  name: string;
  /** For each seed. Chosen so that all targets together take about 3 s. */
  runs: number;
  property: fc.IRawProperty<unknown>;
}
