import { expect, test } from 'vitest';
import { nameIn } from './name.ts';

test.each([
  ['DB', 'db'],
  ['db.shop:5432', 'db.shop'],
  ['example.com.', 'example.com.'],
  ['https://Example.com.:8443/a?b=c@d#e', 'example.com.'],
  ['jdbc:postgresql://app:p@ss@db.shop:5432/orders', 'db.shop'],
  [' https://bücher.example/ ', 'xn--bcher-kva.example'],
  ['bücher.example。', 'xn--bcher-kva.example.'],
])('%s is looked up as %s', (typed, name) => {
  expect(nameIn(typed)).toBe(name);
});

test.each([
  ['10.0.0.1:53', /is an address/],
  ['fd00::1', /is an address/],
  ['http://[fd00::1]/', /is an address/],
  ['a..b', /"a..b" is not a valid name/],
  ['', /not a valid name/],
  ['redis://app:secret@a b/', /^"a b" is not a valid name/],
  ['a'.repeat(9000), /over 8192/],
])('bad name %#', (typed, message) => {
  expect(() => nameIn(typed)).toThrow(message);
});
