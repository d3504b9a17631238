import { expect, test } from 'vitest';
import { followGroups } from '../probes/groups.ts';
import { createMemo } from './memo.ts';

const things = (length) => Array.from({ length }, (_, index) => ({ key: `k${index}` }));

test('with the same shared inputs, only the items that are new are looked at', () => {
  const memo = createMemo();
  const seen = [];
  const recipeOf = (item) => {
    seen.push(item.key);
    return { key: item.key, inputs: [item], make: () => [item] };
  };
  const before = things(200);
  const after = before.toSpliced(5, 2).with(100, { key: 'new' });
  memo.each('shelf', before, recipeOf, ['same']);
  seen.length = 0;
  expect(memo.each('shelf', after, recipeOf, ['same']).flat()).toEqual(after);
  expect(seen).toEqual(['new']);
  memo.each('shelf', after, recipeOf, ['other']);
  expect(seen).toHaveLength(1 + after.length);
});

test('an item that has left a shelf is forgotten', () => {
  const memo = createMemo();
  const recipeOf = ({ key }) => ({ key, inputs: [], make: () => ({}) });
  const all = things(3);
  const first = memo.each('shelf', all, recipeOf, []);
  memo.each('shelf', all.toSpliced(1, 1), recipeOf, []);
  const again = memo.each('shelf', all, recipeOf, []);
  expect(again.map((value, index) => value === first[index])).toEqual([true, false, true]);
});

test('groups that have moved far are neither added nor removed', () => {
  const changesOf = followGroups();
  const groups = things(500).map((each) => [each]);
  changesOf(groups);
  expect(changesOf(groups.slice(100).reverse())).toEqual({ added: [], removed: groups.slice(0, 100) });
});
