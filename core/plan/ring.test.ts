import { expect, test } from 'vitest';
import { createRing } from './ring.ts';

const names = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);
const ringOf = (members) => createRing(members, (name) => name);

test('every member is followed by as many as follow it, never by itself', () => {
  const nodes = names('node', 20);
  const peers = nodes.map((node) => ringOf(nodes).after(node, 3));
  expect(peers.flat().sort()).toEqual([...nodes, ...nodes, ...nodes].sort());
  expect(peers.filter((each, index) => each.includes(nodes[index]))).toEqual([]);
});

test('a small ring gives what it has', () => {
  expect(ringOf(['a', 'b']).after('a', 3)).toEqual(['b']);
  expect(ringOf([]).after('a', 3)).toEqual([]);
});

test('a new member takes keys, and moves none between the others', () => {
  const before = ringOf(names('node', 20));
  const after = ringOf(names('node', 21).reverse());
  const moved = names('service', 2000).filter((key) => before.after(key, 1)[0] !== after.after(key, 1)[0]);
  expect(new Set(moved.map((key) => after.after(key, 1)[0]))).toEqual(new Set(['node20']));
});
