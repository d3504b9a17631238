import type { ResolverName } from '../../core/resolvers/resolv-conf.ts';
import type { Rule, Script } from './script.ts';

/** Where a real resolver is known to part from the model, and what it does instead. */
export interface Difference {
  resolver: ResolverName;
  /** Set where only older versions of musl differ. */
  fixedInMusl?: string;
  why: string;
  result: string;
}

export interface Case {
  title: string;
  servers: Script[];
  /** `app` unless set. */
  name?: string;
  /** Lines that follow the nameservers and `BASE_CONF`. */
  conf?: string;
  /** The one server is 127.0.0.1, and the file does not name it. */
  implicitServer?: boolean;
  /** glibc picks its first server at random. */
  randomStart?: boolean;
  difference?: Difference;
}

export const BASE_CONF = 'search one.test two.test\noptions ndots:2 timeout:1 attempts:2\n';

const FIRST = 'app.one.test';
const FAILURES = ['nodata', 'cname-only', 'servfail', 'refused', 'notimp', 'formerr', 'lame', 'timeout'] as const;

const all = (outcome: Rule['outcome']): Rule[] => [{ outcome }];
const has = (name: string): Rule => ({ name, outcome: 'addresses' });
const empty: Script[] = [[]];

/** A search line of exactly this length, which ends in `two.test`. */
function searchLine(length: number): string {
  return `${'search one.test'.padEnd(length - 'two.test'.length)}two.test`;
}

const PARSING: Case[] = [
  { title: 'a comment sign inside a search line', conf: 'search one.test ; x\n#search a\n;search b', servers: empty },
  { title: 'the last search line wins', conf: 'domain a.test\nsearch B.test. c.test', servers: empty },
  { title: 'domain with two words', conf: 'domain a.test b.test', servers: empty },
  { title: 'an empty search line', conf: 'search', servers: empty },
  { title: 'an indented keyword', conf: '  search a.test', servers: empty },
  { title: 'a search line of 254 characters', conf: `search a.test\n${searchLine(254)}`, servers: empty },
  { title: 'a search line of 255 characters', conf: `search a.test\n${searchLine(255)}`, servers: empty },
  { title: 'eight suffixes', conf: 'search a b c d e f g h', servers: [[has('app.h')]] },
  { title: 'one option twice in a line', conf: 'options ndots:0 ndots:3', servers: empty },
  { title: 'ndots above its cap', name: `${'a.'.repeat(15)}a`, conf: 'options ndots:20', servers: empty },
  // Eight divides the timeout, so that musl's last resend does not race with its end.
  { title: 'attempts above their cap', name: 'app.', conf: 'options attempts:8', servers: [all('refused')] },
  { title: 'a fourth nameserver', name: 'app.', servers: [...Array(3).fill(all('refused')), all('addresses')] },
  { title: 'no valid nameserver', conf: 'nameserver nonsense', implicitServer: true, servers: [[has(FIRST)]] },
  {
    title: 'a lone dot in the search list',
    conf: 'search one.test . two.test',
    servers: [[has('app.two.test')]],
    difference: {
      resolver: 'musl',
      fixedInMusl: '1.2.4',
      why: 'sends a malformed query for the dot and fails',
      result: 'try-again',
    },
  },
  { title: 'no-aaaa', conf: 'options no-aaaa', servers: [[has(FIRST)]] },
  { title: 'no-tld-query', conf: 'options no-tld-query', servers: [[has('app')]] },
  { title: 'rotate', conf: 'options rotate single-request', randomStart: true, servers: [[], []] },
];

const SEARCHING: Case[] = [
  { title: 'the second suffix answers', servers: [[has('app.two.test')]] },
  { title: 'only the bare name answers', servers: [[has('app')]] },
  { title: 'nothing answers', servers: empty },
  { title: 'a final dot', name: 'app.', servers: [[has(FIRST)]] },
  { title: 'an address for a name', name: '192.0.2.9', servers: empty },
  { title: 'a label that is too long', name: 'a'.repeat(64), servers: empty },
  { title: 'enough dots, and a suffix answers', name: 'a.b.c', servers: [[has('a.b.c.two.test')]] },
  ...(['servfail', 'timeout'] as const).flatMap((outcome): Case[] => [
    {
      title: `enough dots, and the bare name gives ${outcome}`,
      name: 'a.b.c',
      servers: [[{ name: 'a.b.c', outcome }]],
    },
    {
      title: `enough dots, and a suffix gives ${outcome}`,
      name: 'a.b.c',
      servers: [[{ name: 'a.b.c.one.test', outcome }]],
    },
    { title: `the bare name gives ${outcome} last`, servers: [[{ name: 'app', outcome }]] },
  ]),
  ...FAILURES.flatMap((outcome): Case[] => [
    {
      title: `a suffix gives ${outcome}, the next answers`,
      servers: [[{ name: FIRST, outcome }, has('app.two.test')]],
    },
    { title: `an absolute name gives ${outcome}`, name: 'app.', servers: [all(outcome)] },
  ]),
  { title: 'a suffix is silent, the bare name answers', servers: [[{ name: FIRST, outcome: 'timeout' }, has('app')]] },
  { title: 'a suffix gives servfail, nothing answers', servers: [[{ name: FIRST, outcome: 'servfail' }]] },
  { title: 'nodata under a suffix, then refusals', servers: [[{ name: FIRST, outcome: 'nodata' }, ...all('refused')]] },
];

const PAIRS: Case[] = [
  ...(['nodata', 'nxdomain', 'servfail', 'refused', 'timeout'] as const).flatMap((outcome): Case[] => [
    { title: `A answers, AAAA gives ${outcome}`, servers: [[{ type: 'AAAA', outcome }, has(FIRST)]] },
    { title: `AAAA answers, A gives ${outcome}`, name: 'app.', servers: [[{ type: 'A', outcome }, has('app')]] },
  ]),
  { title: 'A gives nxdomain, AAAA is lost', servers: [[{ type: 'AAAA', outcome: 'timeout' }]] },
  ...['single-request', 'single-request-reopen'].flatMap((option): Case[] => [
    {
      title: `${option} with slow answers`,
      conf: `options ${option} timeout:3`,
      servers: [[{ outcome: 'addresses', delayMs: 1000 }]],
    },
    {
      title: `${option} with AAAA lost`,
      conf: `options ${option}`,
      servers: [[{ type: 'AAAA', outcome: 'timeout' }, has(FIRST)]],
    },
  ]),
];

const SERVERS: Case[] = [
  { title: 'the port is closed', servers: ['closed'] },
  { title: 'the first port is closed', servers: ['closed', [has(FIRST)]] },
  ...(['timeout', 'refused'] as const).map(
    (outcome): Case => ({
      title: `the first server gives ${outcome}`,
      conf: 'options timeout:2',
      servers: [all(outcome), [{ outcome: 'addresses', delayMs: 100 }]],
    }),
  ),
  {
    title: 'a fast nxdomain from the second server',
    name: 'app.',
    conf: 'options timeout:4',
    servers: [[{ outcome: 'addresses', delayMs: 1000 }], []],
  },
  { title: 'nxdomain from the first server', name: 'app.', servers: [[], all('timeout')] },
  { title: 'servfail, then silence', conf: 'options attempts:1', servers: [all('servfail'), all('timeout')] },
  {
    title: 'three silent servers',
    name: 'app.',
    conf: 'options timeout:3 attempts:1',
    servers: Array(3).fill(all('timeout')),
  },
  {
    title: 'an answer after the only wait',
    name: 'app.',
    conf: 'options attempts:1',
    servers: [[{ outcome: 'addresses', delayMs: 2000 }]],
  },
  {
    title: 'an answer during the second wait',
    name: 'app.',
    conf: 'options timeout:2',
    servers: [[{ outcome: 'addresses', delayMs: 3000 }]],
    difference: { resolver: 'glibc', why: 'takes a late reply to an earlier attempt', result: 'found' },
  },
  {
    title: 'a truncated reply',
    servers: [[{ outcome: 'addresses', truncated: true }]],
    difference: { resolver: 'musl', fixedInMusl: '1.2.4', why: 'never falls back to TCP', result: 'not-found' },
  },
];

export const CASES: Case[] = [...SERVERS, ...PAIRS, ...SEARCHING, ...PARSING];
