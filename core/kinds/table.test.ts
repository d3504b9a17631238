import { expect, test } from 'vitest';
import { KINDS, SHELVES } from './table.ts';
import { concernsTenant, describeProbe, isLocal, isLookup, levelOf } from './traits.ts';

test("a kind that a newer whydns saved is taken for an agent's plain probe", () => {
  const probe = { kind: 'future', id: 'n1 future', node: 'n1', network: 'host' };
  expect(KINDS).not.toHaveProperty(probe.kind);
  expect([isLocal, isLookup, concernsTenant, levelOf].map((ask) => ask(probe))).toEqual([false, false, false, 0]);
  expect(describeProbe(probe)).toBe('a future probe from host n1');
});

test('no two kinds share a shelf', () => {
  expect(new Set(SHELVES.map(({ shelf }) => shelf)).size).toBe(SHELVES.length);
});
