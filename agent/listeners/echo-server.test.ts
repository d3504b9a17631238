import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { decodeEcho, encodeEcho } from '../basics/echo-format.ts';
import { call, dialer, endpointOf, eventually, FREE_PORT } from '../testing/sockets.ts';
import { serveTcpEcho, serveUdpEcho } from './echo-server.ts';

const limits = { repliesPerSecond: 3, maxConnections: 1, connectionLifetimeMs: 60_000 };
const echo = (mark, kind = 'request', paddingBytes = 0) =>
  encodeEcho({ kind, nonce: Buffer.alloc(8, mark), paddingBytes });

async function udpPair() {
  const server = await dialer.listenUdp(FREE_PORT);
  onTestFinished(serveUdpEcho(server, {}, limits));
  const client = dialer.connectUdp(endpointOf(server));
  onTestFinished(() => void client.close());
  await once(client, 'connect');
  const replies = [];
  client.on('message', (reply) => replies.push(reply));
  return { server, client, replies };
}

async function tcpEcho(overrides = {}) {
  const server = await dialer.listenTcp(FREE_PORT);
  onTestFinished(serveTcpEcho(server, {}, { ...limits, ...overrides }));
  return endpointOf(server);
}

test('answers only whole requests, of any version, at their own size', async () => {
  const { client, replies } = await udpPair();
  const later = echo(4, 'request', 100).fill(9, 4, 5);
  for (const bytes of [echo(1, 'reply'), Buffer.from('hello'), echo(2, 'request', 100).subarray(0, 16), later])
    client.send(bytes);
  await eventually(() => expect(replies).toEqual([echo(4, 'reply', 100)]));
});

test('drops what exceeds its rate, and recovers', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const { server, client, replies } = await udpPair();
  for (const mark of [1, 2, 3, 4, 5]) {
    client.send(echo(mark));
    await once(server, 'message');
  }
  clock.mockReturnValue(1000);
  client.send(echo(6));
  await eventually(() => expect(replies.map((reply) => decodeEcho(reply).nonce[0])).toEqual([1, 2, 3, 6]));
});

test('turns away connections over its cap, and still serves the rest', async () => {
  const endpoint = await tcpEcho();
  const first = await call(endpoint);
  await (await call(endpoint)).closed;
  first.socket.write(echo(1));
  await first.closed;
  expect(first.received()).toBe(echo(1, 'reply').toString());
});

test('closes a silent connection', async () => {
  const { socket } = await call(await tcpEcho({ connectionLifetimeMs: 20 }));
  await eventually(() => expect(socket.closed).toBe(true));
});
