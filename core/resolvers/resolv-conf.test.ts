import { describe, expect, test } from 'vitest';
import { parseResolvConf, RESOLVERS } from './resolv-conf.ts';

/** One field as glibc, musl and Go read it. */
const read = (text, field) => RESOLVERS.map((resolver) => parseResolvConf(text, resolver)[field]);

describe.each(RESOLVERS)('%s', (resolver) => {
  test('falls back to loopback and the defaults', () => {
    const config = parseResolvConf('', resolver);
    expect(config).toMatchObject({ search: [], ndots: 1, timeoutMs: 5000, attempts: 2 });
    expect(config.nameservers[0]).toBe('127.0.0.1');
  });

  test('keeps the first three valid nameservers', () => {
    const text = ['x', '10.0.0.1', 'fd00::a', '10.0.0.3 # old', '10.0.0.4'].map((each) => `nameserver ${each}\n`);
    expect(parseResolvConf(text.join(''), resolver).nameservers).toEqual(['10.0.0.1', 'fd00::a', '10.0.0.3']);
  });

  test('takes the last search line, comment signs and all', () => {
    const text = 'domain old\nsearch A.test. . # x\n#search b\n;search c\n';
    expect(parseResolvConf(text, resolver).search).toEqual(['a.test', '.', '#', 'x']);
  });

  test('accumulates options', () => {
    const text = 'options ndots:5 timeout:2\noptions ndots:3\n';
    expect(parseResolvConf(text, resolver)).toMatchObject({ ndots: 3, timeoutMs: 2000 });
  });
});

test.each([
  ['  search a', 'search', [[], [], ['a']]],
  ['domain a b', 'search', [['a'], ['a', 'b'], ['a']]],
  ['search a\nsearch\n', 'search', [['a'], [], []]],
  ['options ndots:99', 'ndots', [15, 15, 15]],
  ['options ndots:2 ndots:3', 'ndots', [3, 2, 3]],
  ['options ndots:x', 'ndots', [0, 1, 0]],
  ['options timeout:99', 'timeoutMs', [30_000, 60_000, 99_000]],
  ['options attempts:99', 'attempts', [5, 10, 99]],
  ['options attempts:0', 'attempts', [0, 0, 1]],
  ['options single-request-reopen', 'singleRequest', [true, false, true]],
])('%j sets %s differently', (text, field, expected) => {
  expect(read(text, field)).toEqual(expected);
});

test('only musl drops a line, and only above 254 bytes', () => {
  const line = (length) => `${'search'.padEnd(length - 1)}b`;
  expect(read(`search a\n${line(254)}\n`, 'search')).toEqual([['b'], ['b'], ['b']]);
  expect(read(`search a\n${line(255)}\n`, 'search')).toEqual([['b'], ['a'], ['b']]);
  expect(read(`${line(255)}\n`, 'droppedLines')).toEqual([[], [line(255)], []]);
});
