import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { call, dialer, endpointOf, eventually, FREE_PORT, tcpServer } from '../testing/sockets.ts';
import { createRelay, MAX_RELAYED, relayCapacity } from './relay.ts';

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
  socket.write('1');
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

test('when it is full, a caller that the aggregator never accepted gives way, and an agent does not', async () => {
  const { relay, endpoint } = await start({ relayWaitMs: 200 }, 2);
  relay.routeUp(await destination('a'));
  const [agent, idler] = [await call(endpoint), await call(endpoint)];
  await expectReply(agent, `${'x'.repeat(10_000)}!`, '!');
  await expectReply(idler, '1', 'a:1');
  await vi.waitFor(
    async () => {
      const { socket, received, closed } = await call(endpoint);
      socket.write('2');
      await Promise.race([closed, new Promise((resolve) => socket.on('data', resolve))]);
      expect(received()).toBe('a:2;');
    },
    { timeout: 15_000, interval: 150 },
  );
  await idler.closed;
  await expectReply(agent, '3', 'a:3');
});

test('a silent caller is closed, and costs the aggregator nothing', async () => {
  const { relay, endpoint } = await start({ relayWaitMs: 20 });
  const onConnection = vi.fn();
  relay.routeUp(await tcpServer(onConnection));
  await (await call(endpoint)).closed;
  expect(onConnection).not.toHaveBeenCalled();
});

test('closes a pipe whose far end does not read', async () => {
  const { relay, endpoint } = await start();
  relay.routeUp(await tcpServer((socket) => socket.pause()));
  const { socket } = await call(endpoint);
  socket.write(Buffer.alloc(32 << 20));
  await eventually(() => expect(socket.closed).toBe(true));
});

test('keeps many pipes when its own route dies', async () => {
  const { relay, endpoint } = await start({}, 20);
  const a = await destination('a');
  relay.routeUp(a);
  const callers = await Promise.all(Array.from({ length: 20 }, () => call(endpoint)));
  await Promise.all(callers.map((caller) => expectReply(caller, '1', 'a:1')));
  relay.routeDown(a);
  await Promise.all(callers.map((caller) => expectReply(caller, '2', 'a:2')));
});

test('leaves the agent the descriptors that it needs', () => {
  expect([1024, 20_000, 524_288, Number.POSITIVE_INFINITY].map(relayCapacity)).toEqual([
    128,
    8800,
    MAX_RELAYED,
    MAX_RELAYED,
  ]);
});
