// Runs the agent's replay against staged name servers, and judges it as the aggregator would.
import { describe, expect, test } from 'vitest';
import { dns01Gap } from '../../../core/ingress/dns01/gaps.ts';
import { dns01Passes } from '../../../core/ingress/dns01/view.ts';
import { inspectWithoutKey } from '../../../core/ingress/dns01/without-key.ts';
import {
  denied,
  ingress,
  inspectStaged,
  LETS_ENCRYPT,
  PRIVATE_SERVER,
} from '../../../core/ingress/links/test-observations.ts';
import { encodeHostProbe } from '../../../core/kinds/host-wire.ts';
import { decodeHostResult } from '../../../core/wire/ingress-wire.ts';
import { CACHE, record, stageInternet } from '../../testing/internet.ts';
import { answerFrom, type Zone, zoneOf } from '../../testing/zones.ts';

const NAME = 'shop.example.com';
const RECORD = `_acme-challenge.${NAME}`;
const [TLD, NS1, NS2, FOREIGN, PRIVATE] = ['11.0.0.50', '11.0.0.51', '11.0.0.52', '11.0.0.53', '10.0.0.53'];
const NOW = 86_400_000;
const WAITING = `Waiting for DNS-01 challenge propagation: DNS record for "${NAME}" not yet propagated`;
const TIMED_OUT = `Waiting for DNS-01 challenge propagation: dial tcp ${NS1}:53: i/o timeout`;
const [CNAME, MISSING, BLOCKED] = ['cname-mismatch', 'record-missing', 'check-blocked'].map((it) => `acme-dns01-${it}`);

const txt = (name = RECORD, value: string | string[] = 'key') => record(name, 'TXT', value);
const cname = (name, target) => record(name, 'CNAME', target);
const published = (records = [], serial = 1) =>
  zoneOf('example.com', { 'ns1.example.com': NS1, 'ns2.example.com': NS2 }, records, serial);
const hidden = (records = [], name = 'example.com') => zoneOf(name, { [`ns.${name}`]: PRIVATE }, records);

async function replay({
  records = [],
  second = published(records) as Zone | undefined,
  foreign = [],
  internal = undefined as Zone | undefined,
  cached = undefined,
  closed = [],
  challenge = {},
  solver = {},
  ageMs = 3_600_000,
  server = LETS_ENCRYPT,
  name = NAME,
  keyless = false,
}) {
  const net = stageInternet();
  const first = published(records);
  const other = zoneOf('other.com', { 'ns.other.com': FOREIGN }, foreign);
  const com = { ...zoneOf('com', { 'a.tld.com': TLD }), children: [first, other] };
  const held = { [TLD]: [com], [NS1]: [first], [NS2]: second ? [second] : [], [FOREIGN]: [other] };
  for (const [address, zones] of Object.entries({ ...held, [PRIVATE]: internal ? [internal] : [] })) {
    if (closed.includes(address)) net.unreachable.add(address);
    await net.dns(address, (asked, type) => answerFrom(zones, asked, type));
  }
  const known = [...(internal ? [internal] : []), cached ? published(cached) : first, other, { ...com, children: [] }];
  const denials: string[] = [];
  const heard = await net.dns(CACHE, (asked, type) => {
    const reply = { ...answerFrom(known, asked, type), aa: false };
    if (reply.rcode === 3 || (asked === RECORD && !reply.answers?.length)) denials.push(asked);
    return reply;
  });

  const dns01 = {
    ...{ kind: 'Challenge', apiVersion: 'v1', namespace: 'shop', name: 'web', uid: 'uid' },
    ...{ record: RECORD, key: 'key', presented: true, failed: false, reason: WAITING, ...challenge },
    solver: { provider: 'rfc2136', followsCnames: false, skipsSelfCheck: false, resolvers: [], ...solver },
  };
  const acme = { server, method: 'DNS-01', challengedAt: NOW - ageMs, dns01 };
  const staging = { host: { name, sources: [], acme: keyless ? undefined : acme }, probe: { showsDns01: keyless } };
  const run = await net.probe(encodeHostProbe(inspectStaged(staging).chain.probe));
  const seen = { ...decodeHostResult(run.host), at: NOW };
  const { chain, broken } = inspectStaged({ ...staging, ...seen });
  return { chain, broken, heard, denials, dialled: net.dialled, reported: JSON.stringify(run.host) };
}

const refused = (reason) => ({ presented: false, reason });
const follows = { followsCnames: true };
const delegation = cname(RECORD, 'shop.other.com');
const wildcard = cname(`*.${NAME}`, 'lb.other.com');

describe('names', () => {
  test.each([
    ['a CNAME that is not followed', { records: [delegation] }, CNAME, /sought at shop\.other\.com/],
    ['the same for a wildcard host', { records: [delegation], name: `*.${NAME}` }, CNAME, /is a CNAME/],
    ['a wildcard CNAME that outlasts the write', { records: [wildcard] }, CNAME, /a wildcard CNAME answers/],
    ['a wildcard CNAME that is followed', { records: [wildcard], solver: follows }, CNAME, /zone other\.com/],
    [
      'a CNAME into a zone that the provider lacks',
      { records: [delegation], solver: follows, challenge: refused('Found no Zones for domain shop.other.com.') },
      CNAME,
      /not the solver's/,
    ],
    ['a loop', { records: [delegation], foreign: [cname('shop.other.com', RECORD)] }, CNAME, /loop/],
    ['acme-dns with no CNAME', { solver: { provider: 'acmeDNS' } }, CNAME, /no CNAME/],
    [
      'bad credentials behind a delegation',
      { records: [delegation], solver: follows, challenge: refused('AccessDenied on hostedzone/Z1') },
      MISSING,
      /could not write .*AccessDenied/,
    ],
    ['a refusal beside a wildcard', { records: [wildcard], challenge: refused('bad token') }, MISSING, /bad token/],
    ['a record absent from its delegated zone', { records: [delegation], solver: follows }, MISSING, /other\.com: ns/],
    ['only an old value', { records: [txt(RECORD, 'old')] }, MISSING, /only other values/],
    [
      'a stale secondary',
      { records: [txt()], second: published([], 7) },
      MISSING,
      /absent from ns2\.example\.com \(11\.0\.0\.52, serial 7\), though it is on ns1.*serial 1/,
    ],
    ['a record in the private zone alone', { internal: hidden([txt()]) }, MISSING, /absent from the servers/],
    ['a private zone', { records: [txt()], internal: hidden() }, BLOCKED, /private example\.com.*10\.0\.0\.53/],
    ['a deeper private zone', { records: [txt()], internal: hidden([], NAME) }, BLOCKED, /private shop\.example/],
    [
      'a private zone that hides the CNAME',
      { records: [delegation], foreign: [txt('shop.other.com')], solver: follows, internal: hidden() },
      BLOCKED,
      /private example\.com/,
    ],
    [
      'a private zone whose servers give no answer',
      { records: [txt()], internal: hidden(), closed: [PRIVATE], challenge: { reason: TIMED_OUT } },
      BLOCKED,
      /private example\.com/,
    ],
    [
      'one silent server, where the top-level domain is out of reach too',
      { records: [txt()], closed: [TLD, NS2], challenge: { reason: TIMED_OUT } },
      BLOCKED,
      /no usable answer from ns2[^ ]* \S*$/,
    ],
    ['a cached denial', { records: [txt()], cached: [] }, BLOCKED, /no TXT record from its cache, for up to/],
    ['a cached wildcard', { records: [txt(), wildcard], cached: [wildcard] }, BLOCKED, /CNAME to lb\.other\.com/],
    [
      'a closed port that cert-manager reports',
      { records: [txt()], closed: [TLD, NS1, NS2], challenge: { reason: TIMED_OUT } },
      BLOCKED,
      /no usable answer from ns1.* and ns2/,
    ],
  ])('%s', async (_, staging, code, summary) => {
    expect((await replay(staging)).broken).toMatchObject({ code, summary: expect.stringMatching(summary) });
  });
});

describe('blames no DNS-01 link for', () => {
  test.each([
    ['an old value beside a key in two strings', { records: [txt(RECORD, 'old'), txt(RECORD, ['k', 'ey'])] }, true],
    ['a delegation', { records: [delegation], foreign: [txt('shop.other.com')], solver: follows }, true],
    ['a private CA with a private zone', { internal: hidden([txt()]), server: PRIVATE_SERVER }, true],
    ['a young issuance', { ageMs: 540_000 }, false],
    ['a young issuance under a wildcard CNAME', { records: [wildcard], ageMs: 1000 }, false],
    ['a record that was written just now', { challenge: { presentedAt: NOW - 5000 } }, false],
    ['a Challenge that waits its turn', { challenge: { presented: false, reason: undefined } }, false],
    ['a closed port that cert-manager does not miss', { records: [txt()], closed: [TLD, NS1, NS2] }, false],
    ['a private zone that it does not use', { records: [txt()], internal: hidden(), challenge: { reason: '' } }, false],
    ["a solver's own resolvers", { records: [txt()], internal: hidden(), solver: { resolvers: ['r:53'] } }, false],
  ])('%s', async (_, staging, passes) => {
    const { chain, broken } = await replay(staging);
    // An issuance that is an hour old is stuck all the same, and a later link says so.
    const code = 'ageMs' in staging ? undefined : 'certificate-not-issued';
    expect([broken?.code, dns01Passes(chain)]).toEqual([code, passes]);
  });
});

test.each([
  ['no record', {}],
  ['only an old value', { records: [txt(RECORD, 'old')] }],
  ['a record on one server of two', { records: [txt()], second: published(), cached: [] }],
  ['a server that does not answer', { records: [txt()], closed: [NS2], cached: [] }],
  ['no server in reach', { closed: [TLD, NS1, NS2] }],
  ['a CNAME whose target has no record', { records: [delegation] }],
  ['a private zone', { records: [txt(), record(NAME, 'A', NS1)], internal: hidden([record(NAME, 'A', NS1)]) }],
])('the cache hears no name of the record and denies nothing, with %s', async (_, staging) => {
  const { heard, denials } = await replay(staging);
  expect(heard).toContain('com NS rd');
  expect(heard.filter((line) => /_acme-challenge|^shop\.other/.test(line))).toEqual([]);
  expect(denials).toEqual([]);
});

test('the cache is asked once every server has the key, and no value is reported', async () => {
  const { heard, reported } = await replay({ records: [txt(), txt(RECORD, 'a-secret')] });
  expect(heard).toContain(`${RECORD} TXT rd`);
  expect(reported).not.toContain('a-secret');
});

test('a name server at a forbidden address is not dialled', async () => {
  const { chain, dialled } = await replay({
    records: [record('example.com', 'NS', 'ns3.example.com'), record('ns3.example.com', 'A', '127.0.0.9')],
  });
  expect(chain.seen.dns01.delegated.servers[2]).toMatchObject({ detail: 'it has only forbidden addresses' });
  expect(dialled).not.toContain('127.0.0.9:53');
});

test('a host with no address record has its DNS-01 fault named first', async () => {
  const firstBreak = async (records) => {
    const { host, seen } = (await replay({ records })).chain;
    const lookups = { pod: denied(), authority: denied() };
    return inspectStaged({ ...seen, ...lookups, host: { ...host, sources: [ingress()] } }).broken.code;
  };
  expect([await firstBreak([]), await firstBreak([txt()])]).toEqual([MISSING, 'host-record-missing']);
});

test('an old agent is listed as not checked, and a refusal is named without it', async () => {
  const { host } = (await replay({})).chain;
  expect(dns01Gap(inspectStaged({ host, at: NOW }).chain)).toMatch(/too old/);
  const acme = { ...host.acme, dns01: { ...host.acme.dns01, ...refused('bad token') } };
  expect(inspectStaged({ host: { ...host, acme }, at: NOW }).broken).toMatchObject({ code: MISSING, info: false });
});

test.each([
  [{}, undefined],
  [{ records: [txt()], second: published() }, { code: MISSING }],
  [{ records: [wildcard] }, { code: CNAME, info: true }],
  [{ internal: hidden() }, { code: BLOCKED, info: true }],
])('with no key, case %# is judged without the cache', async (staging, expected) => {
  const { chain, broken, heard } = await replay({ ...staging, keyless: true });
  expect(inspectWithoutKey(chain)).toEqual(expected && expect.objectContaining(expected));
  expect([broken, heard.filter((line) => line.includes(RECORD))]).toEqual([undefined, []]);
});
