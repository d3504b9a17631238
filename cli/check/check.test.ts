import { expect, test } from 'vitest';
import { createDialer } from '../../agent/basics/dialer.ts';
import { tcpServer } from '../../agent/testing/sockets.ts';
import {
  type Answer,
  address,
  CORP,
  denial,
  except,
  PLAIN,
  POD,
  REGISTRY,
  RESOLVER,
  recurse,
  SERVICES,
  silence,
  stage,
  WEB,
} from '../../test/cli/small-internet.ts';
import { NAMES_AT_ONCE } from './pace.ts';

test('with --no-web, a healthy name shows its address, and nothing but DNS is sent', async () => {
  const { run, dialled } = await stage();
  const report = await run(['www.shop.com']);
  expect(report).toMatchObject({ status: 'healthy', exit: 0, findings: [], notChecked: [], remarks: [] });
  expect(report.text).toContain(`www.shop.com: resolves to ${WEB}`);
  expect(dialled.filter((each) => !each.endsWith(':53'))).toEqual([]);
});

test('short names resolve by the search list, also one that looks public, unless they end in a dot', async () => {
  const { run } = await stage();
  const report = await run(['web', 'api.com'], POD);
  expect(report).toMatchObject({ exit: 0, notChecked: [], findings: [{ code: 'ndots-overhead' }] });
  expect(report.names.map(({ foundAs }) => foundAs)).toEqual(SERVICES);
  expect(await run(['api.com'], POD.replace('ndots:5', 'ndots:1'))).toMatchObject({ exit: 0 });
  expect(await run(['web.'], POD)).toMatchObject({ exit: 1, codes: ['host-record-missing'] });
});

test('each name gets its own cause, and no denial is planted in the cache', async () => {
  const { run, asked } = await stage(
    except(/^www[12]\./, (name) => (name.startsWith('www1') ? denial('shop.com') : { rcode: 2 })),
  );
  const report = await run(['new.shop.com', 'www.nobody.com', 'www1.shop.com', 'www2.shop.com']);
  expect(report.names.map(({ code }) => code)).toEqual([
    'host-record-missing',
    'domain-not-registered',
    'host-record-negative-cached',
    'host-lookup-fails',
  ]);
  expect(report).toMatchObject({ status: 'healthy', exit: 1 });
  expect(asked.join()).not.toContain('new.shop.com');
});

test.each<[string, Answer, string[]]>([
  ['search-domain-stalls', silence, ['healthy', 'failing']],
  ['search-domain-wildcard', (name, type) => address(name, type, '10.0.0.9'), ['failing', 'failing']],
])('%s explains the short names too', async (code, answer, statuses) => {
  const { run } = await stage(except(/corp\.internal$/, answer));
  const report = await run(['www.shop.com', 'db'], CORP);
  expect(report).toMatchObject({ codes: [code], exit: 1 });
  expect(report.names.map(({ status }) => status)).toEqual(statuses);
});

test.each([2, 5])('systemd-resolved with no search domain, and rcode %i for a bare name, is healthy', async (rcode) => {
  const { run } = await stage((name, type) => (name.includes('.') || type === 'NS' ? recurse(name, type) : { rcode }));
  const report = await run(['www.shop.com'], `${PLAIN}options edns0 trust-ad\nsearch .\n`);
  expect([report.findings, report.exit]).toEqual([[], 0]);
});

test('a lone dot that names with dots reach too is named', async () => {
  const { run } = await stage();
  expect((await run(['www.shop.com'], `${PLAIN}options ndots:5\nsearch .\n`)).codes).toEqual(['search-list-invalid']);
});

test('an empty answer under a search domain, and a lone dot, are named', async () => {
  const { run } = await stage(except(/corp\.internal$/, () => ({ aa: true })));
  const report = await run(['www.shop.com'], CORP.replace('internal', 'internal .'));
  expect(report.codes).toEqual(['search-domain-nodata', 'search-list-invalid']);
});

test.each<[string, Answer]>([
  ['does not answer', silence],
  ['is reachable', except(/(?<!cluster\.local)$/, () => ({ rcode: 2 }))],
])('a resolver that %s is one finding', async (words, answer) => {
  const { run } = await stage(answer);
  const report = await run(['www.shop.com', 'web'], POD);
  expect(report).toMatchObject({ codes: ['dns-upstream-timeout'], status: 'degraded', exit: 1, notChecked: [] });
  expect(report.findings[0]?.summary).toContain(words);
});

test('one lost packet for each question is no finding', async () => {
  const seen = new Set<string>();
  const { run } = await stage((name, type) => {
    const key = `${/^(web|www)\./.test(name) ? name : name.replace(/^[^.]+\./, '')} ${type}`;
    return seen.has(key) ? recurse(name, type) : void seen.add(key);
  });
  expect(await run(['www.shop.com', 'web'], POD)).toMatchObject({ codes: [], exit: 0 });
});

test('one dead nameserver of two is a remark', async () => {
  const { run } = await stage();
  const report = await run(['www.shop.com'], `nameserver 10.0.0.99\n${PLAIN}`);
  expect(report).toMatchObject({ findings: [], exit: 0, nameserver: `${RESOLVER}:53` });
  expect(report.remarks).toEqual([expect.stringMatching(/10\.0\.0\.99 failed .* wait about 5 s/)]);
});

test('a given server is the only resolver, and an authority out of reach is not checked', async () => {
  const { run, routes, dialled } = await stage();
  routes['fd00::a:5353'] = routes[`${RESOLVER}:53`] as (typeof routes)[string];
  delete routes[`${REGISTRY}:53`];
  const report = await run(['www.shop.com'], PLAIN, { server: { address: 'fd00::a', port: 5353 } });
  expect(report).toMatchObject({ exit: 0, notChecked: [{ check: 'names', names: ['www.shop.com'] }] });
  expect(dialled).not.toContain(`${RESOLVER}:53`);
});

test('where no socket can be made, it cannot tell', async () => {
  const { run } = await stage();
  const remote = () => {
    throw new Error('too many open files');
  };
  const report = await run(['www.shop.com'], PLAIN, {
    dialer: createDialer({ remote, local: (it) => it }),
    timeoutMs: 10,
  });
  expect(report).toMatchObject({ findings: [], exit: 2, names: [{ status: 'unknown' }] });
});

test('with ACME, a 404 passes, while a loop and a private name do not', async () => {
  const { run, routes } = await stage();
  routes[`${WEB}:80`] = await tcpServer((socket) =>
    socket.once('data', (request) => {
      const path = String(request).split(' ')[1];
      const head = String(request).includes('www1.') ? `302 Found\r\nLocation: ${path}` : '404 Not Found';
      socket.end(`HTTP/1.1 ${head}\r\nContent-Length: 0\r\n\r\n`);
    }),
  );
  const report = await run(['www.shop.com', 'www1.shop.com', 'db.internal'], PLAIN, { acme: true, timeoutMs: 1000 });
  expect(report.names.map(({ status, code }) => code ?? status)).toEqual([
    'healthy',
    'acme-redirect-broken',
    'acme-name-not-issuable',
  ]);
});

test('more names than run at once are all checked, however many fail', { timeout: 30_000 }, async () => {
  const { run } = await stage();
  const names = Array.from(
    { length: NAMES_AT_ONCE + 10 },
    (_, n) => `${n < NAMES_AT_ONCE ? 'gone' : 'www'}${n}.shop.com`,
  );
  const report = await run(names, PLAIN, { timeoutMs: 200 });
  expect(report.names.map(({ status }) => status)).toEqual(
    names.map((_, n) => (n < NAMES_AT_ONCE ? 'failing' : 'healthy')),
  );
});
