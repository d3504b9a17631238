import { create } from '@bufbuild/protobuf';
import { expect, onTestFinished, test } from 'vitest';
import { ProbeSchema, Reason, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { decodeEcho, encodeEcho } from '../basics/echo-format.ts';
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
