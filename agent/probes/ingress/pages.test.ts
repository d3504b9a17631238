import http from 'node:http';
import { expect, test } from 'vitest';
import { Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { CACHE, HOST, record, stageInternet } from '../../testing/internet.ts';
import { closedPort, tcpServer } from '../../testing/sockets.ts';

const WEB = '10.0.0.80';

async function probe(handle, spec) {
  const net = stageInternet();
  await net.dns(CACHE, (name, type) => ({ answers: type === 'A' ? [record(name, 'A', WEB)] : [] }));
  const server = http.createServer(handle);
  net.routes[`${WEB}:80`] = await tcpServer((socket) => server.emit('connection', socket));
  net.routes[`${WEB}:443`] = await closedPort();
  for (;;) {
    const run = await net.probe({ path: '/t', ...spec });
    if (run.reason !== Reason.STALLED) return run;
  }
}

test("repeats the request with the validators' user agents, and names itself in each", async () => {
  const agents = new Set();
  const { host } = await probe(
    ({ headers }, response) => {
      agents.add(headers['user-agent']);
      response.writeHead(headers['user-agent'].includes('Encrypt') ? 403 : 404).end();
    },
    { repeatsAsSelfCheck: true, repeatsAsCa: true },
  );
  const [own] = host.fetches;
  expect([own, own.asSelfCheck, own.asCa].map(({ hops }) => hops[0].status)).toEqual([404, 404, 403]);
  expect([...agents].sort()).toEqual(
    [/^Mozilla\/5\.0 .* whydns\//, /^cert-manager.* whydns\//, /^whydns\//].map((it) => expect.stringMatching(it)),
  );
});

test('requests pages within the host, falls back to HTTP, and compares a 404 with an unknown host', async () => {
  const locations = { '/': '/app', '/away': 'http://sso.test/', '/loop': '/loop' };
  const { host } = await probe(
    ({ url, headers }, response) => {
      if (locations[url]) response.writeHead(302, { location: locations[url] }).end();
      else response.writeHead(url === '/app' ? 502 : 404).end(headers.host === HOST ? 'own' : 'default');
    },
    { pages: [{ path: '/', overTls: true }, { path: '/away' }, { path: '/loop' }, { path: '/api' }] },
  );
  expect(host.pages.map(({ hops }) => hops.map(({ status }) => status))).toEqual([
    [302, 502],
    [302],
    [302, 302, 302],
    [404],
  ]);
  expect(host.pages[3]).toMatchObject({ hops: [{ bodyBytes: 3 }], unknownHost: { status: 404, bodyBytes: 7 } });
});

test('refuses a page whose path would name another host', async () => {
  expect((await probe(() => {}, { pages: [{ path: '@other.test/' }] })).reason).toBe(Reason.LOCAL_ERROR);
});
