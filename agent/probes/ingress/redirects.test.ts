import http from 'node:http';
import https from 'node:https';
import { expect, test } from 'vitest';
import { Body, FetchEnd, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { selfSigned } from '../../testing/fake-aggregator.ts';
import { CACHE, HOST, record, stageInternet } from '../../testing/internet.ts';
import { closedPort, tcpServer } from '../../testing/sockets.ts';

const WEB = '10.0.0.80';
const NAMES = { [HOST]: WEB, 'inner.test': '10.9.0.1', 'meta.test': '169.254.169.254' };
const listen = (server) => tcpServer((socket) => server.emit('connection', socket));
const raw = (respond) => tcpServer((socket) => socket.once('data', (data) => respond(socket, String(data))));
const web = (handle) => listen(http.createServer(handle));
const redirect = (location, status = 302) => web((_, response) => response.writeHead(status, { location }).end());

async function stage(port80) {
  const net = stageInternet();
  await net.dns(CACHE, (name, type) =>
    NAMES[name]
      ? { answers: type === 'A' ? [record(name, 'A', NAMES[name])] : [] }
      : { rcode: name === 'broken.test' ? 2 : 3 },
  );
  net.routes[`${WEB}:80`] = await port80;
  async function fetch(spec) {
    // Short timeouts may meet a real stall on a busy machine.
    for (;;) {
      const run = await net.probe({ path: '/t', expectedBody: 'key', ...spec });
      if (run.reason !== Reason.STALLED) return run.host.fetches[0];
    }
  }
  return { net, fetch, dialledTcp: () => net.dialled.filter((target) => !target.endsWith(':53')) };
}

test.each([301, 302, 303, 307, 308])('follows %i to HTTPS with Host and SNI, and no credentials', async (status) => {
  const { net, fetch } = await stage(redirect(`https://user:secret@${HOST}/next?a#b`, status));
  const { certificate: cert, key } = await selfSigned();
  let seen = [];
  net.routes[`${WEB}:443`] = await listen(
    https.createServer({ cert, key }, ({ url, headers, socket }, response) => {
      seen = [url, headers.host, socket.servername, headers.authorization, headers['user-agent'].split('/')[0]];
      response.end('key');
    }),
  );
  expect(await fetch()).toMatchObject({
    end: FetchEnd.RESPONSE,
    hops: [
      { status, location: `https://${HOST}/next?a` },
      { status: 200, address: WEB, body: Body.EXACT, bodyBytes: 3 },
    ],
  });
  expect(seen).toEqual(['/next?a', HOST, HOST, undefined, 'whydns']);
});

test.each([
  ['/t#again', 'LOOP'],
  ['', 'INVALID_LOCATION'],
  ['ftp://inner.test/', 'INVALID_LOCATION'],
  [`http://${HOST}:8080/`, 'OTHER_PORT'],
  ['http://missing.test/', 'NO_SUCH_HOST'],
  ['http://broken.test/', 'LOOKUP_FAILED'],
  ['http://inner.test/', 'PRIVATE_ADDRESS'],
  ['http://[::ffff:10.9.0.1]/', 'PRIVATE_ADDRESS'],
  ['http://meta.test/', 'FORBIDDEN_ADDRESS'],
  ['http://2130706433/', 'FORBIDDEN_ADDRESS'],
  ['http://0251.0376.0251.0376/', 'FORBIDDEN_ADDRESS'],
  ['https://[64:ff9b::7f00:1]/', 'FORBIDDEN_ADDRESS'],
])('does not dial for %j: %s', async (location, end) => {
  const { fetch, dialledTcp } = await stage(redirect(location));
  expect((await fetch({ allowedRanges: ['169.254.0.0/16', '127.0.0.0/8'] })).end).toBe(FetchEnd[end]);
  expect(dialledTcp()).toEqual([`${WEB}:80`]);
});

test('does not dial a forbidden first address', async () => {
  const { fetch, dialledTcp } = await stage();
  expect(await fetch({ name: 'meta.test' })).toMatchObject({ end: FetchEnd.FORBIDDEN_ADDRESS, hops: [] });
  expect(dialledTcp()).toEqual([]);
});

test.each([{ allowedRanges: ['10.9.0.0/16'] }, { ownAddresses: ['inner.test'] }])('%j opens the way', async (spec) => {
  const { net, fetch } = await stage(redirect('http://inner.test/'));
  net.routes['10.9.0.1:80'] = await web((_, response) => response.end('key\r\n'));
  expect((await fetch(spec)).hops[1]).toMatchObject({ address: '10.9.0.1', body: Body.TRAILING_WHITESPACE });
});

test('follows twelve redirects', async () => {
  const { fetch } = await stage(web(({ url }, response) => response.writeHead(302, { location: `${url}x` }).end()));
  const { end, hops } = await fetch();
  expect([end, hops.length]).toEqual([FetchEnd.TOO_MANY, 13]);
});

const OK = 'HTTP/1.1 200 OK\r\n';
function endless(socket) {
  socket.write('x'.repeat(20_000), (error) => error || setImmediate(endless, socket));
}

test.each([
  ['an endless body', (socket) => socket.write(`${OK}\r\n`, () => endless(socket)), { status: 200, bodyBytes: 65_536 }],
  ['an endless header', (socket) => socket.write(`${OK}a: `, () => endless(socket)), { reason: Reason.MALFORMED }],
  ['early hints', (socket) => socket.write('HTTP/1.1 103 x\r\n\r\n'.repeat(20)), { reason: Reason.MALFORMED }],
  ['another protocol', (socket) => socket.write('SSH-2.0-x\r\n'), { reason: Reason.MALFORMED }],
  ['a hang-up', (socket) => socket.end(), { reason: Reason.CLOSED, connected: true }],
  ['a cut body', (socket) => socket.end(`${OK}content-length: 9\r\n\r\nkey`), { status: 200, body: Body.UNSPECIFIED }],
  ['a login page', (socket) => socket.end(`${OK}\r\n<INPUT id=p type='password'>`), { loginForm: true }],
])('copes with %s', async (_case, respond, hop) => {
  expect((await (await stage(raw(respond))).fetch()).hops).toMatchObject([hop]);
});

test('gives up on a silent server', async () => {
  const { fetch } = await stage(raw(() => {}));
  expect((await fetch({ stepTimeoutMs: 150 })).hops).toMatchObject([{ reason: Reason.TIMEOUT, connected: true }]);
});

test('a failed TLS handshake is malformed', async () => {
  const { net, fetch } = await stage(redirect(`https://${HOST}/`));
  net.routes[`${WEB}:443`] = await raw((socket) => socket.end(`${OK}\r\n`));
  expect((await fetch()).hops[1]).toMatchObject({ reason: Reason.MALFORMED, connected: true });
});

test('tries port 443 where port 80 is closed or dead', async () => {
  const { net, fetch } = await stage(closedPort());
  net.routes[`${WEB}:443`] = await raw(() => {});
  const expected = { end: FetchEnd.NO_RESPONSE, port443: Reason.ANSWERED };
  expect(await fetch()).toMatchObject({ ...expected, hops: [{ reason: Reason.REFUSED, connected: false }] });
  delete net.routes[`${WEB}:80`];
  expect(await fetch({ stepTimeoutMs: 400 })).toMatchObject({ ...expected, hops: [{ reason: Reason.TIMEOUT }] });
});

test.each([
  [/^PROXY TCP4 \S+ 10\.0\.0\.80 \d+ 80\r\n/, true],
  [/never/, false],
])('tries a PROXY line after a 400, on a server that wants %s', async (wanted, works) => {
  const { fetch } = await stage(
    raw((socket, text) => socket.end(`HTTP/1.1 ${wanted.test(text) ? 404 : 400} x\r\n\r\n`)),
  );
  expect(await fetch()).toMatchObject({ hops: [{ status: 400 }], worksWithProxyLine: works, port443: 0 });
});
