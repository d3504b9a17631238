import fc from 'fast-check';
import { expect, test } from 'vitest';
import { simulateLookup } from './lookup.ts';
import { RESOLVERS } from './resolv-conf.ts';
import { MAX_QUERIES } from './walk.ts';

const CONF = 'nameserver 10.0.0.1\nsearch one two\noptions ndots:2\n';

/** Outcomes are keyed by `name type`, then by name. All else is NXDOMAIN. */
const oracleOf =
  (outcomes) =>
  ({ name, type }) => ({
    outcome: outcomes[`${name} ${type}`] ?? outcomes[name] ?? 'nxdomain',
    ms: 0,
    addresses: [type === 'A' ? '192.0.2.1' : '2001:db8::1'],
  });

/** What glibc, musl and Go each get, and after how many seconds. */
const endings = (name, oracle, conf = CONF) =>
  RESOLVERS.map((resolver) => {
    const { result, foundAs, ms } = simulateLookup(resolver, conf, name, oracle);
    return `${foundAs ?? result} ${ms / 1000}`;
  });

test.each([
  ['nxdomain', ['app.two 0', 'app.two 0', 'app.two 0']],
  ['nodata', ['app.two 0', 'not-found 0', 'app.two 0']],
  ['cname-only', ['not-found 0', 'not-found 0', 'app.two 0']],
  ['servfail', ['app.two 0', 'try-again 5', 'app.two 0']],
  ['refused', ['app 0', 'try-again 5', 'app.two 0']],
  ['notimp', ['app 0', 'try-again 5', 'app.two 0']],
  ['formerr', ['app 0', 'try-again 5', 'app.two 0']],
  ['lame', ['app 0', 'not-found 0', 'app.two 0']],
  ['timeout', ['app 10', 'try-again 5', 'app.two 10']],
  ['port-unreachable', ['try-again 0', 'try-again 5', 'app.two 0']],
])('the first suffix gives %s', (outcome, expected) => {
  expect(endings('app', oracleOf({ 'app.one': outcome, 'app.two': 'addresses', app: 'addresses' }))).toEqual(expected);
});

test.each([
  ['nodata', ['app 0', 'app 0', 'app 0']],
  ['nxdomain', ['app 0', 'not-found 0', 'app 0']],
  ['servfail', ['app 0', 'try-again 5', 'app 0']],
  ['timeout', ['app 15', 'try-again 5', 'app 10']],
])('A answers and AAAA gives %s', (outcome, expected) => {
  expect(endings('app.', oracleOf({ app: 'addresses', 'app AAAA': outcome }))).toEqual(expected);
});

test('with enough dots, musl alone never searches', () => {
  expect(endings('a.b.c', oracleOf({ 'a.b.c.two': 'addresses' }))).toEqual([
    'a.b.c.two 0',
    'not-found 0',
    'a.b.c.two 0',
  ]);
});

test('glibc and Go hide a silent suffix behind "not found"', () => {
  expect(endings('app', oracleOf({ 'app.one': 'timeout' }))).toEqual(['not-found 10', 'try-again 5', 'not-found 10']);
});

test('a reply that is slower than the wait is a timeout', () => {
  const after = (ms) => () => ({ outcome: 'addresses', ms, addresses: ['192.0.2.1'] });
  expect(endings('app.', after(4000))).toEqual(['app 4', 'app 4', 'app 4']);
  expect(endings('app.', after(5001))).toEqual(['try-again 10', 'try-again 5', 'try-again 10']);
});

test('three silent servers cost 5 + 3 + 6 s in glibc, 5 s in musl and 3 × 5 s in Go', () => {
  const conf = 'nameserver 10.0.0.1\nnameserver 10.0.0.2\nnameserver 10.0.0.3\noptions attempts:1\n';
  expect(endings('app.', oracleOf({ app: 'timeout' }), conf)).toEqual(['try-again 14', 'try-again 5', 'try-again 15']);
});

test.each(RESOLVERS)('%s lists each query with its start and length', (resolver) => {
  const oracle = oracleOf({ 'app.two': 'addresses' });
  const server = '10.0.0.1';
  expect(simulateLookup(resolver, CONF, 'App', (query) => ({ ...oracle(query), ms: 3 }))).toEqual({
    result: 'found',
    addresses: ['192.0.2.1', '2001:db8::1'],
    foundAs: 'app.two',
    ms: 6,
    queries: 4,
    steps: [
      { name: 'app.one', type: 'A', server, outcome: 'nxdomain', startMs: 0, ms: 3 },
      { name: 'app.one', type: 'AAAA', server, outcome: 'nxdomain', startMs: 0, ms: 3 },
      { name: 'app.two', type: 'A', server, outcome: 'addresses', startMs: 3, ms: 3 },
      { name: 'app.two', type: 'AAAA', server, outcome: 'addresses', startMs: 3, ms: 3 },
    ],
  });
});

test.each([
  ['go', 'options attempts:99999999'],
  ['glibc', `search ${'a '.repeat(50_000)}`],
])('%s gives up on an endless walk', (resolver, conf) => {
  const lookup = simulateLookup(resolver, conf, 'app', () => ({ outcome: 'servfail', ms: 1 }));
  expect(lookup).toMatchObject({ result: 'try-again', queries: MAX_QUERIES });
});

test('any file, name and replies give a consistent, bounded lookup', () => {
  const word = fc.oneof(
    fc.constantFrom('10.0.0.1', '::1', '.', 'a', 'b.c', 'rotate', 'single-request', 'no-aaaa'),
    fc
      .tuple(fc.constantFrom('ndots:', 'timeout:', 'attempts:'), fc.integer({ min: -1, max: 12 }))
      .map((p) => p.join('')),
    fc.string({ unit: 'binary' }),
  );
  const line = fc.tuple(fc.constantFrom('nameserver', 'search', 'domain', 'options', ''), fc.array(word));
  const conf = fc.array(line).map((lines) => lines.map((each) => each.flat().join(' ')).join('\n'));
  const outcomes = 'addresses nxdomain nodata cname-only lame servfail refused notimp formerr timeout port-unreachable';
  const reply = fc.record({ outcome: fc.constantFrom(...outcomes.split(' ')), ms: fc.nat(7000) });
  const name = fc.oneof(fc.constantFrom('app', 'a.b.c', 'app.'), fc.string());
  const replies = fc.array(reply, { minLength: 1 });

  fc.assert(
    fc.property(fc.constantFrom(...RESOLVERS), conf, name, replies, (resolver, conf, name, replies) => {
      let asked = 0;
      const lookup = simulateLookup(resolver, conf, name, () => replies[asked++ % replies.length]);
      expect(lookup.queries).toBe(asked);
      expect(asked).toBeLessThan(2 * MAX_QUERIES);
      const starts = [0, ...lookup.steps.map(({ startMs }) => startMs), lookup.ms];
      expect(starts).toEqual(starts.toSorted((a, b) => a - b));
      if (lookup.foundAs !== undefined) {
        expect(lookup.steps).toContainEqual(expect.objectContaining({ name: lookup.foundAs, outcome: 'addresses' }));
      }
    }),
    { seed: 53, numRuns: 1000 },
  );
});
