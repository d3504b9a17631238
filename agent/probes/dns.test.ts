import { setTimeout as sleep } from 'node:timers/promises';
import { create } from '@bufbuild/protobuf';
import dnsPacket from 'dns-packet';
import { expect, test } from 'vitest';
import { ProbeSchema, Reason, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { runProbe } from '../runner/run-probe.ts';
import { dialer, tcpServer, udpServer } from '../testing/sockets.ts';

function ask(server, spec = {}, timeoutMs = 10_000) {
  const value = { transport: Transport.UDP, name: 'a.test', type: 'A', ...spec };
  return runProbe(create(ProbeSchema, { ...server, timeoutMs, kind: { case: 'dns', value } }), dialer);
}

function reply(request, fields = {}) {
  const { id, questions } = dnsPacket.decode(request);
  return dnsPacket.encode({ type: 'response', id, questions, ...fields });
}

const found = (data = '10.0.0.1') => ({ answers: [{ name: 'a.test', type: 'A', data }] });

test('asks with EDNS, and with recursion unless told not to', async () => {
  const queries = [];
  const server = await udpServer((request) => {
    queries.push(dnsPacket.decode(request));
    return [reply(request, found())];
  });
  expect(await ask(server)).toMatchObject({ reason: Reason.ANSWERED, dns: found() });
  expect((await ask(server, { name: '', type: 'NS', noRecursion: true })).dns.name).toBe('');
  expect(queries).toMatchObject([
    { flag_rd: true, additionals: [{ type: 'OPT', udpPayloadSize: 1232 }] },
    { flag_rd: false, questions: [{ name: '.', type: 'NS' }] },
  ]);
});

test('waits on past a wrong id', async () => {
  const server = await udpServer((request) => [
    reply(request, { ...found('10.6.6.6'), id: request.readUInt16BE(0) ^ 1 }),
    Buffer.of(1),
    reply(request, found()),
  ]);
  expect((await ask(server)).dns).toMatchObject(found());
});

test('does not hear a reply from another source, and never retries', async () => {
  const stranger = await dialer.listenUdp({ address: '127.0.0.1', port: 0 });
  let queries = 0;
  const server = await udpServer((request, sender) => {
    queries++;
    stranger.send(reply(request, found()), sender.port, sender.address);
    return [];
  });
  expect([Reason.TIMEOUT, Reason.STALLED]).toContain((await ask(server, {}, 150)).reason);
  expect(queries).toBe(1);
  stranger.close();
});

test('asks a truncated reply again over TCP, and reads a frame that comes in pieces', async () => {
  const server = await tcpServer((socket) =>
    socket.once('data', async (frame) => {
      const message = reply(frame.subarray(2), found());
      for (const piece of [Buffer.of(0), Buffer.of(message.length), message.subarray(0, 9), message.subarray(9)]) {
        socket.write(piece);
        await sleep(5);
      }
    }),
  );
  await udpServer(
    (request) => [reply(request, { ...found(), flags: dnsPacket.TRUNCATED_RESPONSE }).subarray(0, -2)],
    server,
  );
  expect(await ask(server)).toMatchObject({ reason: Reason.ANSWERED, dns: { ...found(), truncated: true } });
  expect((await ask(server, { transport: Transport.TCP })).dns).toMatchObject({ ...found(), truncated: false });
});

test('shows that it was TCP that failed after truncation', async () => {
  const server = await tcpServer((socket) => socket.once('data', () => socket.end(Buffer.of(0, 40, 1))));
  await udpServer((request) => [reply(request, { flags: dnsPacket.TRUNCATED_RESPONSE })], server);
  expect(await ask(server)).toMatchObject({ reason: Reason.CLOSED, dns: { truncated: true } });
});

test('falls back past NXDOMAIN and empty answers, and stops at any other', async () => {
  const replies = { nx: { flags: 3 }, empty: {}, fail: { flags: 2 }, good: found() };
  const server = await udpServer((request) => [reply(request, replies[dnsPacket.decode(request).questions[0].name])]);
  expect((await ask(server, { name: 'nx', fallbackNames: ['empty', 'good', 'fail'] })).dns.name).toBe('good');
  expect((await ask(server, { name: 'nx', fallbackNames: ['fail', 'good'] })).dns).toMatchObject({
    name: 'fail',
    rcode: 2,
  });
});

test('uses a new random label on every run', async () => {
  const server = await udpServer((request) => [reply(request)]);
  const [first, second] = await Promise.all([1, 2].map(() => ask(server, { randomLabel: true })));
  expect(first.dns.name).toMatch(/^[a-z0-9-]+\.a\.test$/);
  expect(second.dns.name).not.toBe(first.dns.name);
});

test('sends nothing that it cannot send faithfully', async () => {
  const server = await udpServer((request) => [reply(request)]);
  for (const name of ['a..test', 'a.test.', 'a b', 'é.test', 'x'.repeat(64), `${'x.'.repeat(127)}x`]) {
    expect((await ask(server, { name })).reason, name).toBe(Reason.LOCAL_ERROR);
  }
  expect((await ask(server, { type: 'HTTPS' })).reason).toBe(Reason.UNSUPPORTED);
  expect((await ask(server, { transport: 9 })).reason).toBe(Reason.UNSUPPORTED);
});
