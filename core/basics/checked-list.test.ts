import { expect, test } from 'vitest';
import { z } from 'zod';
import { checkedList } from './checked-list.ts';

test('no entry after the first bad one is looked at, however the lists nest', () => {
  const seen = [];
  const entry = z.custom((value) => seen.push(value) && value !== 'bad');
  const { error } = checkedList(z.object({ inner: checkedList(entry) })).safeParse([
    { inner: ['a'] },
    { inner: ['b', 'bad', 'bad'] },
    { inner: ['bad'] },
  ]);
  expect(error.issues.map(({ path }) => path)).toEqual([[1, 'inner', 1]]);
  expect(seen).toEqual(['a', 'b', 'bad']);
});
