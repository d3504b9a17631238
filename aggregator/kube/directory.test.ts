import { expect, test } from 'vitest';
import { slowdownFor } from './directory.ts';

test('a cluster that hovers around one size does not keep changing its directory', () => {
  let slowdown = 0;
  const sizes = [1999, 2000, 1999, undefined, 1500, 1499, 1999, undefined];
  expect(sizes.map((nodes) => (slowdown = slowdownFor(nodes, slowdown)))).toEqual([0, 2, 2, 2, 2, 0, 0, 0]);
});
