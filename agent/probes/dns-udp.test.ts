import dnsPacket from 'dns-packet';
import { expect, onTestFinished, test } from 'vitest';
import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { dialer, endpointOf, eventually, FREE_PORT, udpServer } from '../testing/sockets.ts';
import { askLongLived, askPaired, askUnconnected } from './dns-udp.ts';
import { createSurroundings } from './surroundings.ts';

const QUERY = { id: 7, name: 'a.test', type: 'A', recursionDesired: true };
const TIMEOUT = { reason: Reason.TIMEOUT, detail: 'no reply' };
const never = new Promise(() => {});
const replyTo = (request) => dnsPacket.encode({ ...dnsPacket.decode(request), type: 'response' });

/** A context whose time runs out when the test says so. */
function contextFor(target, more) {
  const context = { target, dialer, ...more };
  context.expiry = new Promise((resolve) => {
    context.expire = resolve;
  });
  return context;
}

async function lasting() {
  const self = createSurroundings({ network: 'pod', hostIps: [], dialer });
  onTestFinished(() => self.lastingSockets.close());
  const state = { ports: [], deadPort: 0 };
  const target = await udpServer((request, { port }) => {
    state.ports.push(port);
    return port === state.deadPort ? [] : [replyTo(request)];
  });
  const ask = (expiry = never, more = {}) => askLongLived(QUERY, { target, dialer, self, expiry, ...more }, 0);
  await ask();
  return { state, ask, kept: self.lastingSockets.to(target, 0), current: () => self.lastingSockets.to(target, 0) };
}

const failingWith = (code) => ({
  connectUdp() {
    throw Object.assign(new Error(code), { code });
  },
});

test('a pair leaves from one socket, and needs both replies', async () => {
  const ports = [];
  const both = await udpServer((request, { port }) => {
    ports.push(port);
    return [replyTo(request)];
  });
  expect((await askPaired(QUERY, contextFor(both))).reason).toBe(Reason.ANSWERED);
  expect(ports).toEqual([ports[0], ports[0]]);

  const onlyA = await udpServer((request) => (request.readUInt16BE(0) === QUERY.id ? [replyTo(request)] : []));
  const context = contextFor(onlyA);
  context.dialer = {
    connectUdp: (to) => dialer.connectUdp(to).on('message', () => setImmediate(context.expire, TIMEOUT)),
  };
  expect(await askPaired(QUERY, context)).toEqual({ reason: Reason.TIMEOUT, detail: 'no reply, for AAAA alone' });
});

test('an unconnected socket tells where a reply came from', async () => {
  const backend = await dialer.listenUdp({ ...FREE_PORT, address: '127.0.0.2' });
  onTestFinished(() => void backend.close());
  const service = await udpServer((request, { port, address }) => {
    backend.send(replyTo(request), port, address);
    return [];
  });
  expect((await askUnconnected(QUERY, contextFor(service))).replySource).toBe(endpointOf(backend).address);
  const honest = await udpServer((request) => [replyTo(request)]);
  expect(await askUnconnected(QUERY, contextFor(honest))).toMatchObject({
    reason: Reason.ANSWERED,
    replySource: undefined,
  });
});

test('a dead long-lived socket is kept while fresh ones work, and gathers no listeners', async () => {
  const { state, ask, kept, current } = await lasting();
  state.deadPort = state.ports[0];
  expect((await ask(Promise.resolve(TIMEOUT))).reason).toBe(Reason.TIMEOUT);
  await eventually(() => expect(state.ports).toHaveLength(3));
  state.deadPort = 0;
  expect((await ask()).reason).toBe(Reason.ANSWERED);
  expect(current()).toBe(kept);
  expect(['message', 'close', 'error'].map((event) => kept.socket.listenerCount(event))).toEqual([0, 0, 1]);
});

test.each([
  ['ENETUNREACH', true],
  ['EMFILE', false],
])('where a fresh socket gets %s, replacing the old one is %s', async (code, replaced) => {
  const { ask, kept, current } = await lasting();
  await ask(Promise.resolve(TIMEOUT), { dialer: failingWith(code) });
  await new Promise(setImmediate);
  expect(current() !== kept).toBe(replaced);
});

test.each(['ECONNABORTED', 'EDESTADDRREQ', 'ENOTCONN', 'EPIPE', 'EBADF'])(
  'a socket that gives %s is replaced, and that is no loss',
  async (code) => {
    const { ask, kept, current } = await lasting();
    kept.socket.send = (_, onSent) => onSent(Object.assign(new Error(code), { code }));
    expect((await ask()).reason).toBe(Reason.LOCAL_ERROR);
    expect(current()).not.toBe(kept);
    expect((await ask()).reason).toBe(Reason.ANSWERED);
  },
);

test.each([
  ['ECONNABORTED', true],
  ['ECONNREFUSED', false],
])('after %s between two runs, replacing the socket is %s', async (code, replaced) => {
  const { kept, current } = await lasting();
  kept.socket.emit('error', Object.assign(new Error(code), { code }));
  expect(current() !== kept).toBe(replaced);
});

test('a run whose socket is replaced under it is no loss', async () => {
  const { state, ask, kept } = await lasting();
  state.deadPort = state.ports[0];
  const run = ask();
  kept.discard();
  expect((await run).reason).toBe(Reason.LOCAL_ERROR);
});
