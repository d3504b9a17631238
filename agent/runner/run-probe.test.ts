import { create } from '@bufbuild/protobuf';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ProbeSchema, Reason, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createDialer } from '../basics/dialer.ts';
import { decodeEcho, encodeEcho } from '../basics/echo-format.ts';
import { closedPort, dialer, tcpServer, udpServer } from '../testing/sockets.ts';
import { runProbe } from './run-probe.ts';

const connect = { case: 'connect', value: {} };
const udpEcho = { case: 'echo', value: { transport: Transport.UDP } };
const tcpEcho = { case: 'echo', value: { transport: Transport.TCP } };
const blackHole = createDialer({ remote: () => undefined, local: (asked) => asked });
const probe = (target, kind, timeoutMs = 10_000) => create(ProbeSchema, { ...target, kind, timeoutMs });
const reasonOf = async (target, kind) => (await runProbe(probe(target, kind), dialer)).reason;

test('a handshake is enough for a connect probe', async () => {
  expect(await reasonOf(await tcpServer(() => {}), connect)).toBe(Reason.ANSWERED);
});

test.each([connect, udpEcho, tcpEcho])('tells a closed port from a black hole: %j', async (kind) => {
  const target = await closedPort();
  expect(await reasonOf(target, kind)).toBe(Reason.REFUSED);
  expect([Reason.TIMEOUT, Reason.STALLED]).toContain((await runProbe(probe(target, kind, 20), blackHole)).reason);
});

test('a mirror or a stranger is no echo server', async () => {
  expect(await reasonOf(await udpServer((request) => [request]), udpEcho)).toBe(Reason.MALFORMED);
  expect(await reasonOf(await tcpServer((socket) => socket.write('SSH-2.0-x\r\n')), tcpEcho)).toBe(Reason.MALFORMED);
});

test('waits on past the echo of another nonce', async () => {
  const server = await udpServer((request) => {
    const reply = { ...decodeEcho(request), kind: 'reply' };
    return [encodeEcho({ ...reply, nonce: Buffer.alloc(8) }), encodeEcho(reply)];
  });
  expect(await reasonOf(server, udpEcho)).toBe(Reason.ANSWERED);
});

test('a reply that arrived during a stall beats the timeout', async () => {
  const server = await tcpServer((socket) =>
    socket.once('data', (request) => {
      socket.write(encodeEcho({ ...decodeEcho(request), kind: 'reply' }));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 350);
    }),
  );
  expect((await runProbe(probe(server, tcpEcho, 300), dialer)).reason).toBe(Reason.ANSWERED);
});

test('what cannot be run says nothing about the network', async () => {
  const target = await closedPort();
  expect(await reasonOf(target, { case: undefined })).toBe(Reason.UNSUPPORTED);
  expect(await reasonOf({ ...target, port: 70_000 }, connect)).toBe(Reason.LOCAL_ERROR);
  const named = await runProbe(probe({ ...target, address: 'x'.repeat(500) }, connect), blackHole);
  expect([named.reason, named.detail.length]).toEqual([Reason.LOCAL_ERROR, 200]);
});

test.each([
  ['EMFILE', Reason.LOCAL_ERROR],
  ['EPERM', Reason.UNREACHABLE],
])('%s from the dialer becomes a reason', async (code, reason) => {
  const fail = () => {
    throw Object.assign(new Error(code), { code });
  };
  for (const kind of [connect, udpEcho, tcpEcho]) {
    const run = await runProbe(probe({ address: '127.0.0.1', port: 1 }, kind), { connectTcp: fail, connectUdp: fail });
    expect(run.reason).toBe(reason);
  }
});

test('the time to open a UDP socket is no part of the round trip', async () => {
  const server = await udpServer((request) => [encodeEcho({ ...decodeEcho(request), kind: 'reply' })]);
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const connectUdp = (target) => {
    clock.mockReturnValue(7);
    return dialer.connectUdp(target).on('message', () => clock.mockReturnValue(9));
  };
  expect(await runProbe(probe(server, udpEcho), { ...dialer, connectUdp })).toMatchObject({
    startedAtMs: 0,
    rttUs: 2000,
  });
});
