import { describe, test } from 'vitest';
import { sample } from './sample.ts';
import { play } from './scenario.ts';

export const all = (count) => Array.from({ length: count }, (_, index) => `n${index + 1}`);

// Unless a form says otherwise: 3 nodes, the aggregator on n1, and replicas on n1 and n2.
// The first form is in the sample, so it should be a cheap one.
export function forms(code, severity, table, common = {}) {
  describe(code, () => {
    test.each(sample(table))('%s', async (_, staged, blamed, layout = {}) => {
      const wanted = { code, severity, ...(Array.isArray(blamed) ? { nodes: blamed } : blamed) };
      await play({ nodes: 3, loss: 0.001, ...common, ...layout, faults: [staged], expect: [wanted] });
    });
  });
}
