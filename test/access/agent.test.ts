// An agent is no way to anywhere else. Its dialer only records here, so nothing is sent to the addresses named.
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createDialer } from '../../agent/basics/dialer.ts';
import { encodeEcho, HEADER_BYTES } from '../../agent/basics/echo-format.ts';
import { serveTcpEcho, serveUdpEcho } from '../../agent/listeners/echo-server.ts';
import { createRelay } from '../../agent/listeners/relay.ts';
import { CACHE, HOST, record, stageInternet } from '../../agent/testing/internet.ts';
import { call, dialer, endpointOf, eventually, FREE_PORT, tcpServer } from '../../agent/testing/sockets.ts';
import { FetchEnd, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';

describe('a host probe', () => {
  const WEB = '10.0.0.80';
  const OTHER = 'other.test';

  /** With the operator allowing every range, which must not open a forbidden one. */
  async function probe(records, location) {
    const net = stageInternet();
    await net.dns(CACHE, (name, type) => {
      const address = records[name];
      return { answers: address && address.includes(':') === (type === 'AAAA') ? [record(name, type, address)] : [] };
    });
    net.routes[`${WEB}:80`] = await tcpServer((socket) =>
      socket.once('data', () => socket.end(`HTTP/1.1 302 Found\r\nLocation: ${location}\r\n\r\n`)),
    );
    for (;;) {
      net.dialled.length = 0;
      const { reason, host } = await net.probe({ path: '/', allowedRanges: ['0.0.0.0/0', '::/0'] });
      if (reason === Reason.STALLED) continue;
      return { end: host.fetches[0].end, dialled: net.dialled.filter((target) => target !== `${CACHE}:53`) };
    }
  }

  test.each([
    'http://0x7f000001/',
    'http://127.1/',
    'http://0/',
    'http://127.0.0.1./',
    'http://%31%32%37.0.0.1/',
    `http://${HOST}@169.254.169.254/`,
    `http:\\\\169.254.169.254\\@${HOST}/`,
    '//169.254.43518/',
    'HTTP://[0:0:0:0:0:FFFF:A9FE:A9FE]/',
    'http://[fd00:ec2:0::0254]/',
    'https://[::]/',
  ])('follows no redirect to %s', async (location) => {
    const expected = { end: FetchEnd.FORBIDDEN_ADDRESS, dialled: [`${WEB}:80`] };
    expect(await probe({ [HOST]: WEB }, location)).toEqual(expected);
  });

  test.each(['0.0.0.0', '127.0.0.2', '100.100.100.200', '::1', '::ffff:a9fe:a9fe', '2002:a9fe:a9fe::', 'fe80::1'])(
    "dials no record of %s, the host's or a redirect's",
    async (address) => {
      const end = FetchEnd.FORBIDDEN_ADDRESS;
      expect(await probe({ [HOST]: address })).toEqual({ end, dialled: [] });
      expect(await probe({ [HOST]: WEB, [OTHER]: address }, `//${OTHER}/`)).toEqual({ end, dialled: [`${WEB}:80`] });
    },
  );
});

test('the relay makes one connection for each caller, to the aggregator, whatever the caller asks for', async () => {
  const aggregator = { address: '10.244.1.4', port: 9850 };
  const standIn = await tcpServer((socket) => socket.pipe(socket));
  const dialled = [];
  const relay = createRelay({
    dialer: createDialer({ local: (asked) => asked, remote: (target) => dialled.push(target) && standIn }),
    timings: { relayWaitMs: 60_000, relayIdleMs: 60_000 },
  });
  const server = await dialer.listenTcp(FREE_PORT);
  onTestFinished(relay.serve(server));
  relay.routeUp(aggregator);
  const requests = [
    'CONNECT 192.0.2.9:22 HTTP/1.1\r\n\r\n',
    'GET http://192.0.2.9/ HTTP/1.1\r\nHost: 192.0.2.9\r\n\r\n',
    'PROXY TCP4 192.0.2.8 192.0.2.9 1 22\r\n',
    // SOCKS 4.
    '\x04\x01\x00\x16\x0a\x00\x00\x09\x00',
  ];
  for (const request of requests) {
    const { socket, received } = await call(endpointOf(server));
    socket.write(request);
    await eventually(() => expect(received()).toBe(request));
  }
  expect(dialled).toEqual(requests.map(() => aggregator));
});

describe('the echo port', () => {
  const self = { identity: '0123456701234567' };
  const echo = (kind, paddingBytes, more) => encodeEcho({ kind, nonce: Buffer.alloc(8, 1), paddingBytes, ...more });

  test.each([0, 7, 8, 1400])('reflects none of a body of %i bytes, and adds no byte', async (bytes) => {
    const server = await dialer.listenUdp(FREE_PORT);
    onTestFinished(serveUdpEcho(server, self));
    const client = dialer.connectUdp(endpointOf(server));
    onTestFinished(() => void client.close());
    await once(client, 'connect');
    client.send(echo('request', bytes).fill('x', HEADER_BYTES));
    const [reply] = await once(client, 'message');
    expect(reply).toHaveLength(HEADER_BYTES + bytes);
    expect(reply.includes('x', HEADER_BYTES)).toBe(false);
  });

  test('answers one request a connection', async () => {
    const server = await dialer.listenTcp(FREE_PORT);
    onTestFinished(serveTcpEcho(server, self));
    const { socket, closed, received } = await call(endpointOf(server));
    socket.write(Buffer.concat(Array(10).fill(echo('request', 8))));
    await closed;
    expect(received()).toBe(echo('reply', 8, self).toString());
  });
});
