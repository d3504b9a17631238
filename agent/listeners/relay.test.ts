import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { call, dialer, endpointOf, eventually, FREE_PORT, tcpServer } from '../testing/sockets.ts';
import { createRelay } from './relay.ts';

async function start(timings = {}, maxConnections = 10) {
  const relay = createRelay({
    dialer,
    maxConnections,
    timings: { relayWaitMs: 60_000, relayIdleMs: 60_000, ...timings },
  });
  const server = await dialer.listenTcp(FREE_PORT);
  onTestFinished(relay.serve(server));
  return { relay, server, endpoint: endpointOf(server) };
}

const destination = (name) => tcpServer((socket) => socket.on('data', (text) => socket.write(`${name}:${text};`)));

async function expectReply(caller, text, reply) {
  caller.socket.write(text);
  await eventually(() => expect(caller.received()).toContain(reply));
}

test('holds a caller until its own uplink works', async () => {
  const { relay, server, endpoint } = await start();
  const [caller] = await Promise.all([call(endpoint), once(server, 'connection')]);
  caller.socket.write('early');
  relay.routeUp(await destination('a'));
  await eventually(() => expect(caller.received()).toBe('a:early;'));
});

test.each(['relayWaitMs', 'relayIdleMs'])('closes after %s', async (timing) => {
  const { relay, endpoint } = await start({ [timing]: 20 });
  if (timing === 'relayIdleMs') relay.routeUp(await destination('a'));
  const { socket } = await call(endpoint);
  await eventually(() => expect(socket.closed).toBe(true));
});

test('drops only the pipes of the route that died', async () => {
  const { relay, endpoint } = await start();
  const [a, b] = await Promise.all([destination('a'), destination('b')]);
  relay.routeUp(a);
  const first = await call(endpoint);
  await expectReply(first, '1', 'a:1');
  relay.routeUp(b);
  const second = await call(endpoint);
  await expectReply(second, '2', 'b:2');
  relay.routeDown(b);
  await second.closed;
  await expectReply(first, '3', 'a:3');
});

test('remembers that it was full', async () => {
  const { relay, endpoint } = await start({}, 1);
  relay.routeUp(await destination('a'));
  await expectReply(await call(endpoint), '1', 'a:1');
  expect(relay.wasFull()).toBe(false);
  await (await call(endpoint)).closed;
  expect(relay.wasFull()).toBe(true);
});
