import { expect, test } from 'vitest';
import { blame } from './blame.ts';

const pairs = (text) => (text ? text.split(' ').map((pair) => [...pair]) : []);
const zones = (text) => new Map([...text].map((zone, index) => ['abcdef'[index], { zone }]));

test.each([
  ['the node that all broken pairs share', 'ab ac', 'bc', 'a', undefined],
  ['two such nodes, not their common peers', 'ac ad ae bc bd be ab', 'cd de', 'ab', undefined],
  ['a node that still reaches one peer', 'ab ac', 'ad bc cd', 'a', undefined],
  ['both ends of a lone pair', 'ab', 'ac bc', 'ab', /which end/],
  ['both of two nodes', 'ab', '', 'ab', /which end/],
  ['every node where nothing works', 'ab bc ca', '', 'abc', undefined],
  ['the only node that could be tested', 'ab ac', '', 'a', /may be wider/],
  ['the smaller side of a split', 'ac ad be', 'ab cd de', 'ab', undefined],
  ['both sides of an even split', 'ac bd', 'ab cd', 'abcd', /which side/],
])('blames %s', (_, broken, working, nodes, note) => {
  const blamed = blame(pairs(broken), pairs(working), new Map());
  expect(blamed.nodes.toSorted().join('')).toBe(nodes);
  expect(blamed.note).toEqual(note && expect.stringMatching(note));
});

test('names the label that divides the nodes, unless a working pair crosses it', () => {
  const broken = pairs('ac bd');
  expect(blame(broken, pairs('cd de'), zones('xxyyy'))).toEqual({
    nodes: ['a', 'b'],
    note: expect.stringContaining('zone=x'),
  });
  expect(blame(broken, pairs('cd de ae'), zones('xxyyy')).note).not.toContain('zone');
});

test("does not blame a whole zone for one node's pairs", () => {
  expect(blame(pairs('ac ad'), [], zones('xxyyy'))).toEqual({
    nodes: ['a'],
    note: expect.stringContaining('may be wider'),
  });
  expect(blame(pairs('ac ad'), pairs('cd'), zones('xyyyy')).note).toContain('zone=x');
});
