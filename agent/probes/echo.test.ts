import { once } from 'node:events';
import { create } from '@bufbuild/protobuf';
import { expect, onTestFinished, test } from 'vitest';
import { ProbeSchema, Reason, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { decodeEcho, encodeEcho, noteSource, otherSource } from '../basics/echo-format.ts';
import { serveUdpEcho } from '../listeners/echo-server.ts';
import { runProbe } from '../runner/run-probe.ts';
import { dialer, endpointOf, FREE_PORT, udpServer } from '../testing/sockets.ts';
import { createSurroundings } from './surroundings.ts';

const agentOn = (hostIp) => createSurroundings({ network: 'pod', hostIps: [hostIp], dialer });
const run = (probe, self) => runProbe(create(ProbeSchema, { timeoutMs: 10_000, ...probe }), dialer, undefined, self);
const echo = (value) => ({ case: 'echo', value: { transport: Transport.UDP, ...value } });

test('the reply names the responder, which remembers the sender by family', async () => {
  const [asker, responder] = [agentOn('10.0.0.1'), agentOn('10.0.0.2')];
  const server = await dialer.listenUdp(FREE_PORT);
  onTestFinished(serveUdpEcho(server, responder));
  const arrived = async (address) =>
    (await run({ address, kind: { case: 'inspect', value: { sender: asker.identity } } }, responder)).inspection
      .arrivedAgoMs;

  expect(await arrived('10.244.1.2')).toBeUndefined();
  const burst = await run({ ...endpointOf(server), kind: echo(), runs: 5 }, asker);
  expect(burst).toMatchObject({ reason: Reason.ANSWERED, responder: responder.identity, runs: 5, lost: 0 });
  expect(burst.seenAs).toBeUndefined();
  expect(responder.identity).not.toBe(asker.identity);
  expect(await arrived('10.244.1.2')).toBeGreaterThanOrEqual(0);
  expect(await arrived('fd00::2')).toBeUndefined();
});

test('a size counts the IP and UDP headers, and an older agent has no identity', async () => {
  const sizes = [];
  const server = await udpServer((request) => {
    sizes.push(request.length);
    return [encodeEcho({ ...decodeEcho(request), kind: 'reply', identity: undefined })];
  });
  const result = await run({ ...server, kind: echo({ packetBytes: 1450 }) }, agentOn('10.0.0.1'));
  expect([result.reason, result.responder, sizes]).toEqual([Reason.ANSWERED, undefined, [1422]]);
});

test.each(['10.244.2.0', 'fd00:244:2::'])('an echo that was seen to come from %s says so', async (source) => {
  const server = await udpServer((request) => {
    const reply = encodeEcho({ ...decodeEcho(request), kind: 'reply' });
    noteSource(reply, source);
    return [reply];
  });
  expect((await run({ ...server, kind: echo() }, agentOn('10.0.0.1'))).seenAs).toBe(source);
});

test('the responder notes the source, and an older agent notes none', async () => {
  const server = await dialer.listenUdp(FREE_PORT);
  onTestFinished(serveUdpEcho(server, agentOn('10.0.0.2')));
  const client = dialer.connectUdp(endpointOf(server));
  onTestFinished(() => void client.close());
  await once(client, 'connect');
  const request = encodeEcho({ kind: 'request', nonce: Buffer.alloc(8), paddingBytes: 24, identity: 'ab'.repeat(8) });
  client.send(request);
  const [reply] = await once(client, 'message');
  const { address } = client.address();
  expect(otherSource(reply, '10.9.9.9')).toBe(address);
  expect(otherSource(reply, `::ffff:${address}`)).toBeUndefined();
  expect(otherSource(request, '10.9.9.9')).toBeUndefined();
});

test.each([
  ['DEVTYPE=vxlan\nINTERFACE=net0\n', '02:00:00:00:00:02'],
  ['INTERFACE=net0\n', ''],
])('a route names the MAC address only of a VXLAN device: %j', async (uevent, vxlanMac) => {
  const files = {
    '/proc/net/route': 'header\nnet0 0001F40A 00000000 0001 0 0 0 00FFFFFF',
    '/sys/class/net/net0/uevent': uevent,
    '/sys/class/net/net0/address': '02:00:00:00:00:02\n',
  };
  const self = createSurroundings({ network: 'host', hostIps: [], dialer, readKernelFile: (path) => files[path] });
  const { inspection } = await run({ address: '10.244.1.2', kind: { case: 'inspect', value: {} } }, self);
  expect(inspection.route).toMatchObject({ device: 'net0', vxlanMac });
});
