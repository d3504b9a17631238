import { once } from 'node:events';
import { createServer } from 'node:net';
import { create } from '@bufbuild/protobuf';
import { expect, onTestFinished, test } from 'vitest';
import { ProbeSchema, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createDialer } from '../basics/dialer.ts';
import { runProbe } from '../runner/run-probe.ts';

async function askServer(respond, timeoutMs = 5000) {
  const requests = [];
  const server = createServer((socket) =>
    socket.on('error', () => {}).on('data', (data) => requests.push(String(data).split('\r\n')[0]) && respond(socket)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const target = { address: '127.0.0.1', port: server.address().port };
  const probe = create(ProbeSchema, { ...target, timeoutMs, kind: { case: 'health', value: {} } });
  return { ...(await runProbe(probe, createDialer())), requests };
}

test.each([200, 503])('gives the status %i of /healthz, and nothing of the body', async (status) => {
  const run = await askServer((socket) => socket.write(`HTTP/1.1 ${status} X\r\nContent-Length: 99\r\n\r\nsecret`));
  expect(run).toMatchObject({ reason: Reason.ANSWERED, httpStatus: status, requests: ['GET /healthz HTTP/1.1'] });
  expect(JSON.stringify(run)).not.toContain('secret');
});

test('tells a program that hangs from a port that is closed', async () => {
  const { reason, connected } = await askServer(() => {}, 300);
  expect([Reason.TIMEOUT, Reason.STALLED]).toContain(reason);
  expect(connected).toBe(true);
});

test.each([
  ['another protocol', (socket) => socket.write('SSH-2.0\r\n'), Reason.MALFORMED],
  ['a close', (socket) => socket.end(), Reason.CLOSED],
])('names %s', async (_, respond, reason) => {
  expect((await askServer(respond)).reason).toBe(reason);
});
