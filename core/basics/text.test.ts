import { expect, test } from 'vitest';
import { plain } from './text.ts';

test('text becomes one line with no control or reordering characters', () => {
  expect(plain('a\r\nb\u001b[31m\u202ec\u2028ü\n')).toBe('a b [31m c ü');
});

test('a cut is marked, and counts towards the limit', () => {
  expect(plain('abcde', 5)).toBe('abcde');
  expect(plain('abcdef', 5)).toBe('abcd…');
});
