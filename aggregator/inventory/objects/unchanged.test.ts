import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { difference, isSame, keepPods } from './unchanged.ts';

test("isSame agrees with Node's comparison on plain data", () => {
  const values = [0, Number.NaN, '', null, undefined, [], {}, [0], { 0: 0 }, { a: undefined }, { b: undefined }];
  const all = [...values, ...values.map((it) => ({ a: [it] })), { a: 1, b: 2 }, { b: 2, a: 1 }];
  for (const a of all) for (const b of structuredClone(all)) expect(isSame(a, b)).toBe(isDeepStrictEqual(a, b));
});

test('difference finds just what went and came, however the rest moved', () => {
  const list = fc.uniqueArray(fc.nat(8));
  fc.assert(
    fc.property(list, list, (before, after) => {
      expect(difference(before, after)).toEqual({
        gone: before.filter((it) => !after.includes(it)),
        come: after.filter((it) => !before.includes(it)),
      });
    }),
  );
});

test('a copy of an unchanged pod gives way to the first, while another pod changes', () => {
  const previous = [{ uid: 'a' }, { uid: 'b', ready: true }];
  expect(keepPods(previous, structuredClone(previous))).toBe(previous);
  const next = keepPods(previous, [{ uid: 'a' }, { uid: 'b', ready: false }]);
  expect(next[0]).toBe(previous[0]);
  expect(next[1].ready).toBe(false);
});
