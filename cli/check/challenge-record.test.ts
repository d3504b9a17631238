import { expect, test } from 'vitest';
import { record, soa } from '../../agent/testing/internet.ts';
import { tcpServer } from '../../agent/testing/sockets.ts';
import { AUTHORITY, except, PLAIN, shopZone, stage, WEB } from '../../test/cli/small-internet.ts';

const NAME = 'www.shop.com';
const RECORD = `_acme-challenge.${NAME}`;
const SECOND = '198.51.100.3';

/** The zone with two servers, and whatever `more` answers. */
const zoneWith =
  (more = (_name, _type) => undefined, serial = 1) =>
  (name, type) => {
    if (name === 'shop.com' && type === 'NS') {
      const answers = ['ns', 'ns2'].map((label) => record(name, 'NS', `${label}.shop.com`));
      const additionals = [record('ns.shop.com', 'A', AUTHORITY), record('ns2.shop.com', 'A', SECOND)];
      return { aa: true, answers, additionals };
    }
    if (name === 'shop.com' && type === 'SOA')
      return { aa: true, answers: [{ ...soa(name), data: { ...soa(name).data, serial } }] };
    return more(name, type) ?? shopZone(name, type);
  };
const alias = (pattern) => (name) =>
  pattern.test(name) ? { aa: true, answers: [record(name, 'CNAME', 'acme.shop.com')] } : undefined;
const text = (name, type) =>
  name === RECORD ? { aa: true, answers: type === 'TXT' ? [record(name, 'TXT', 'old')] : [] } : undefined;

async function checkWith(first, second = first, timeoutMs = 2000) {
  const { run, dns, routes, asked } = await stage(except(/shop\.com$/, first), first);
  await dns(SECOND, second);
  routes[`${WEB}:80`] = await tcpServer((socket) =>
    socket.on('error', () => {}).once('data', () => socket.end('HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n')),
  );
  const report = await run([NAME], PLAIN, { acme: true, timeoutMs });
  expect(asked.join()).not.toMatch(/_acme-challenge|acme\.shop/);
  return report;
}

test.each([
  ['no record', zoneWith(), undefined, 0, /^$/],
  ['an old value', zoneWith(text), undefined, 0, /^$/],
  ['a CNAME', zoneWith(alias(/^_acme/)), undefined, 0, /is a CNAME so .* at acme\.shop\.com/],
  ['a wildcard CNAME', zoneWith(alias(/\.www\.shop/)), undefined, 0, /by a wildcard record/],
  ['a server that lacks the value', zoneWith(text, 8), zoneWith(undefined, 7), 1, /absent from ns2.*serial 7/],
  ['a server that is only behind', zoneWith(undefined, 8), zoneWith(undefined, 7), 0, /differ.*serial 8.*serial 7/],
  ['a server that refuses', zoneWith(), () => ({ rcode: 5 }), 0, /ns2\.shop\.com .* gives REFUSED/],
])('%s is told, and the cache never hears the name', async (_, first, second, code, words) => {
  const { exit, findings, remarks } = await checkWith(first, second);
  expect([...findings.map(({ summary }) => summary), ...remarks].join('\n')).toMatch(words);
  expect(exit).toBe(code);
});

test('a silent server is not checked', async () => {
  const { notChecked } = await checkWith(zoneWith(), () => undefined, 300);
  expect(notChecked.map(({ reason }) => reason).join()).toContain(`ns2.shop.com (${SECOND}) gave no answer`);
});
