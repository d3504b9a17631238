import { expect, test } from 'vitest';
import { CachePolicy, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { CACHE, HOST, record, soa, stageInternet } from '../../testing/internet.ts';

const [TLD, NS, WEB] = ['192.0.2.1', '192.0.2.2', '192.0.2.80'];
const denial = (server) => ({ rcode: 3, aa: true, authorities: [soa('example.com', server)] });
const empty = () => ({ ...denial(), rcode: 0 });
const known = (name, type) => (type === 'A' ? { aa: true, answers: [record(name, 'A', WEB)] } : empty());
const delegate = (...glue) => ({
  authorities: [record('example.com', 'NS', 'ns.example.com')],
  additionals: glue.map((address) => record('ns.example.com', address.includes(':') ? 'AAAA' : 'A', address)),
});
const heard = (log) => log.some((line) => line.startsWith(`${HOST} `));

async function stage({ cache = known, tld = () => delegate(NS), authority = known } = {}) {
  const net = stageInternet();
  const logs = {
    tld: await net.dns(TLD, tld),
    authority: await net.dns(NS, authority),
    cache: await net.dns(CACHE, (name, type) => {
      if (name === 'com' && type === 'NS') return { answers: [record('com', 'NS', 'a.gtld.net')] };
      const address = { 'a.gtld.net': TLD, 'ns.example.com': NS }[name];
      return address ? { answers: type === 'A' ? [record(name, 'A', address)] : [] } : cache(name, type);
    }),
  };
  const host = async (spec) => (await net.probe({ startZones: ['com'], ...spec })).host;
  return { net, logs, host };
}

test.each([[[NS]], [[]]])('walks without recursion, and spares the TLD a second time; glue %j', async (glue) => {
  const { logs, host } = await stage({ tld: () => delegate(...glue) });
  expect((await host()).authority).toMatchObject({ server: NS, reason: Reason.ANSWERED, addresses: [WEB], ttl: 300 });
  await host();
  expect(logs.tld).toEqual([`${HOST} A`]);
  expect(logs.authority).toEqual([`${HOST} A`, `${HOST} AAAA`, `${HOST} A`, `${HOST} AAAA`]);
});

test("takes the start zone's own denial, and passes over start zones with no servers", async () => {
  const { host } = await stage({ tld: () => ({ rcode: 3, aa: true, authorities: [soa('com')] }), cache: empty });
  const { authority } = await host({ startZones: ['example.com', 'com'] });
  expect(authority).toMatchObject({ server: TLD, reason: Reason.ANSWERED, rcode: 3, soaZone: 'com', ttl: 60 });
});

test('passes over silent and unreachable servers, and tries three at most', async () => {
  const far = ['192.0.2.11', '192.0.2.12', '192.0.2.13'];
  const { net, host } = await stage({ tld: () => delegate('192.0.2.10', ...far, '2001:db8::53') });
  for (const address of far) net.unreachable.add(address);
  await net.dns('2001:db8::53', known);
  expect((await host({ stepTimeoutMs: 1500 })).authority).toMatchObject({ server: '2001:db8::53', addresses: [WEB] });

  const lame = await stage({ tld: () => delegate(...far, NS) });
  for (const address of far) await lame.net.dns(address, () => ({ rcode: 5 }));
  expect((await lame.host()).authority).toMatchObject({ reason: Reason.MALFORMED, rcode: 5 });
  expect(lame.logs.authority).toEqual([]);
});

test('believes no reply without AA, and forgets the zone', async () => {
  const { logs, host } = await stage({ authority: (name, type) => ({ ...known(name, type), aa: false }) });
  expect((await host()).authority).toMatchObject({ reason: Reason.MALFORMED, addresses: [] });
  await host();
  expect(logs.tld).toHaveLength(2);
});

test('gives up on referrals after eight steps', async () => {
  const labels = 'a.b.c.d.e.f.g.h.i.j.k.com'.split('.');
  let depth = 1;
  const tld = () => ({ authorities: [record(labels.slice(-++depth).join('.'), 'NS', 'a.gtld.net')] });
  const { logs, host } = await stage({ tld });
  expect((await host({ name: labels.join('.') })).authority.reason).toBe(Reason.MALFORMED);
  expect(logs.tld).toHaveLength(8);
});

test('never dials a forbidden name server', async () => {
  const { net, host } = await stage({ tld: () => delegate('127.0.0.1', '169.254.169.254') });
  expect((await host()).authority.reason).toBe(Reason.LOCAL_ERROR);
  expect(new Set(net.dialled)).toEqual(new Set([`${CACHE}:53`, `${TLD}:53`]));
});

test('keeps the host from the cache even as a start zone or a name server', async () => {
  const { logs, host } = await stage({ tld: () => ({ authorities: [record('example.com', 'NS', HOST)] }) });
  const result = await host({ startZones: [HOST, 'com'], cachePolicy: CachePolicy.IF_KNOWN, caaNames: [HOST] });
  expect([result.pod, heard(logs.cache), logs.tld.length]).toEqual([undefined, false, 1]);
});

test('resolves an alias that leaves the zone through the cache', async () => {
  const { host } = await stage({
    authority: () => ({ aa: true, answers: [record(HOST, 'CNAME', 'lb.cloud.net'), record('lb.cloud.net', 'A', WEB)] }),
    cache: () => ({ rcode: 3, authorities: [soa('cloud.net')] }),
  });
  const expected = { name: HOST, server: NS, alias: 'lb.cloud.net', rcode: 3, soaZone: 'cloud.net', addresses: [] };
  expect((await host()).authority).toMatchObject(expected);
});

test("adds the authority's SOA where a cache denies what it has", async () => {
  const { net, host } = await stage();
  await net.dns('192.0.2.9', () => denial('inside.corp'));
  expect((await host()).authority.soaServer).toBe('');
  const { authority, others } = await host({ otherResolvers: [{ address: '192.0.2.9', port: 53 }] });
  expect([authority.soaServer, others[0].soaServer]).toEqual(['ns.example.com', 'inside.corp']);
});

test.each([
  ['ALWAYS', 'a denial', () => denial(), () => denial(), true],
  ['UNLESS_DENIED', 'a denial', () => denial(), () => denial(), false],
  ['UNLESS_DENIED', 'an empty answer', empty, () => denial(), false],
  ['UNLESS_DENIED', 'another SOA', () => denial(), () => denial('inside.corp'), true],
  ['IF_KNOWN', 'a sibling with an address', () => denial(), known, true],
  ['UNLESS_DENIED', 'no answer', () => ({ rcode: 2 }), known, true],
  ['IF_KNOWN', 'no answer', () => ({ rcode: 2 }), known, false],
  ['IF_KNOWN', 'an address', known, known, true],
])('%s with %s', async (policy, _case, authority, cache, asked) => {
  const { logs, host } = await stage({ authority, cache });
  const otherResolvers = [{ address: CACHE, port: 53 }];
  const result = await host({
    cachePolicy: CachePolicy[policy],
    otherResolvers,
    caaNames: [HOST],
    ownAddresses: [HOST],
  });
  expect([heard(logs.cache), Boolean(result.pod), result.others.length]).toEqual([asked, asked, Number(asked)]);
});

test('an apex with no address is not taken for a split zone', async () => {
  const cache = (name) => (name.endsWith('example.com') ? denial() : { rcode: 3, authorities: [soa('com')] });
  const { host } = await stage({ authority: empty, cache });
  expect((await host({ name: 'example.com', cachePolicy: CachePolicy.UNLESS_DENIED })).pod).toBeUndefined();
});

test('CAA comes from the authority, failures included, or else from the cache', async () => {
  const caa = (name) => ({ aa: true, answers: [record(name, 'CAA', { flags: 0, tag: 'issue', value: 'ca.test' })] });
  const authority = (name, type) => (type !== 'CAA' ? known(name, type) : name === HOST ? { rcode: 2 } : caa(name));
  const caaNames = [HOST, 'example.com'];
  expect((await (await stage({ authority })).host({ caaNames })).caa).toMatchObject([
    { fromAuthority: true, reason: Reason.ANSWERED, rcode: 2 },
    { fromAuthority: true, records: ['0 issue ca.test'] },
  ]);
  const blocked = await stage({ cache: caa });
  blocked.net.unreachable.add(TLD);
  expect((await blocked.host({ caaNames })).caa[0]).toMatchObject({
    fromAuthority: false,
    records: ['0 issue ca.test'],
  });
});

test('the first search name with an address wins, and a failing one is skipped', async () => {
  const { host } = await stage({ cache: (name, type) => (name.endsWith('.bad') ? { rcode: 2 } : known(name, type)) });
  expect((await host({ searchNames: [`${HOST}.bad`, `${HOST}.a`, `${HOST}.b`] })).pod.name).toBe(`${HOST}.a`);
  expect((await host({ searchNames: [`${HOST}.bad`] })).pod.name).toBe(HOST);
});

test('reports sixteen addresses, of both families', async () => {
  const many = (name) => Array.from({ length: 20 }, (_, index) => record(name, 'A', `10.0.0.${index}`));
  const cache = (name, type) => ({ answers: type === 'A' ? many(name) : [record(name, 'AAAA', 'fd00::1')] });
  const { addresses } = (await (await stage({ cache })).host()).pod;
  expect([addresses.length, addresses.at(-1)]).toEqual([16, 'fd00::1']);
});

test('a stall spoils the whole result', async () => {
  const net = stageInternet();
  await net.dns(CACHE, (_name, type) => {
    if (type === 'A') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
  });
  const { reason, host } = await net.probe({ stepTimeoutMs: 200 });
  expect([reason, host]).toEqual([Reason.STALLED, undefined]);
});

test("a step that the probe's timeout cuts short is not blamed on the network", async () => {
  const run = await stageInternet().probe({}, 30);
  if (run.reason === Reason.STALLED) expect(run.host).toBeUndefined();
  else expect(run.host.pod.reason).toBe(Reason.LOCAL_ERROR);
});

test.each([
  { name: 'a..b' },
  { name: 'a@b.com', path: '/' },
  { path: '@b.com/' },
  { searchNames: Array(33).fill('a') },
  { otherResolvers: [{ address: 'dns.test', port: 53 }] },
])('sends nothing for %j', async (spec) => {
  const net = stageInternet();
  expect([(await net.probe(spec)).reason, net.dialled]).toEqual([Reason.LOCAL_ERROR, []]);
});
