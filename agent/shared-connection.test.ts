import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls, createServer as createTlsServer } from 'node:tls';
import { expect, test } from 'vitest';
import { Route } from '../proto/gen/whydns/v1/agent_pb.ts';
import { HOP_PREFACE, secureHop } from './basics/hop.ts';
import { fakeAggregator, selfSigned } from './testing/fake-aggregator.ts';
import { call, closedPort, dialer, eventually, link, tcpServer } from './testing/sockets.ts';
import { AGGREGATOR_NODE, OWN_NODE, POD, RELAY, said, start } from './testing/started.ts';

const timings = { keepaliveMs: 100, keepaliveTimeoutMs: 500, routeCheckMs: 1000, relayWaitMs: 300, goodbyeMs: 600 };
const helloOf = (stream) => said(stream, 'hello')[0];

/** A node's two agents, each with a path of its own to the aggregator, and the hop between them. */
async function node(hostTimings = {}) {
  const aggregator = await fakeAggregator();
  const [hostPath, podPath] = [await link(aggregator.endpoint), await link(aggregator.endpoint)];
  const hostReach = { [POD]: hostPath.endpoint };
  const host = await start(aggregator, hostReach, {
    network: 'host',
    readToken: () => 'host',
    timings: { ...timings, ...hostTimings },
  });
  const relay = host.bound[`tcp :: ${RELAY}`];
  const hop = await link(relay);
  const podReach = { [POD]: podPath.endpoint, [OWN_NODE]: hop.endpoint };
  const pod = await start(aggregator, podReach, {
    readToken: () => 'pod',
    timings: { ...timings, routeStaggerMs: 500 },
  });
  const streamOf = (token, hello = {}) =>
    eventually(() => {
      const stream = aggregator.streams.findLast((each) => each.authorization === `Bearer ${token}`);
      expect([stream.ended, helloOf(stream)]).toMatchObject([false, hello]);
      return stream;
    });
  const key = helloOf(await streamOf('host')).carrierKey;
  const offer = async (offered = key) =>
    (await streamOf('pod', { carried: false })).send({ case: 'carrier', value: { key: offered } });
  async function share() {
    await offer();
    const stream = await streamOf('pod', { carried: true });
    await eventually(() => expect(podPath.open).toBe(0));
    return stream;
  }
  return { aggregator, host, pod, hostPath, podPath, hop, relay, key, hostReach, podReach, streamOf, offer, share };
}

test("a pod agent moves onto its host agent's connection, under its own token, and its goodbye gets through", async () => {
  const { hostPath, host, pod, share } = await node();
  const stream = await share();
  expect(helloOf(stream).route).toBe(Route.POD);
  stream.send({ case: 'task', value: { probes: [{ id: 7, kind: { case: 'inspect', value: {} } }] } });
  await eventually(() =>
    expect(said(stream, 'report').flatMap(({ results }) => results)).toMatchObject([{ probeId: 7 }]),
  );
  await Promise.all([host.agent.stop(), pod.agent.stop()]);
  expect(stream.received.at(-1).case).toBe('goodbye');
  expect(hostPath.accepted).toBe(1);
});

test('a hop in use outlasts the idle time, and a silent one does not', async () => {
  const { relay, key, share } = await node({ relayIdleMs: 1000 });
  const stream = await share();
  const { socket, closed } = await call(relay);
  (await secureHop(socket, key)).on('error', () => {}).resume();
  await Promise.all([closed, sleep(2500)]);
  expect(stream.ended).toBe(false);
});

test('it follows its carrier to another route, with no connection of its own', async () => {
  const { aggregator, hostPath, podPath, hostReach, streamOf, share } = await node();
  await share();
  hostReach[AGGREGATOR_NODE] = aggregator.endpoint;
  hostPath.cut = true;
  await streamOf('pod', { carried: true, route: Route.AGGREGATOR_HOST });
  hostPath.cut = false;
  await streamOf('pod', { carried: true, route: Route.POD });
  expect(podPath.accepted).toBe(1);
});

test('when its carrier moves to a better route, its old stream lasts until the new one is open', async () => {
  const { aggregator, hostPath, hostReach, pod, streamOf, share } = await node();
  await share();
  const detour = await link(aggregator.endpoint);
  hostReach[AGGREGATOR_NODE] = detour.endpoint;
  hostPath.cut = true;
  await streamOf('pod', { carried: true, route: Route.AGGREGATOR_HOST });
  const losses = () => pod.logs.filter((line) => line.includes('stream to the aggregator ended')).length;
  const before = losses();
  hostPath.cut = false;
  await streamOf('pod', { carried: true, route: Route.POD });
  await eventually(() => expect(detour.open).toBe(0));
  expect(losses()).toBe(before);
});

test('it waits for a carrier whose old stream has ended before the new one has its plan', async () => {
  const { aggregator, hostPath, podPath, hostReach, streamOf, share } = await node();
  await share();
  hostReach[AGGREGATOR_NODE] = aggregator.endpoint;
  hostPath.cut = true;
  await streamOf('pod', { carried: true, route: Route.AGGREGATOR_HOST });
  const old = await streamOf('host');
  await sleep(200);
  aggregator.holdsPlans = true;
  hostPath.cut = false;
  await streamOf('host', { route: Route.POD });
  old.end();
  expect(helloOf(await streamOf('pod', { route: Route.POD })).carried).toBe(true);
  expect(podPath.accepted).toBe(1);
});

test.each([
  ['the host agent stops', ({ host }) => host.agent.stop()],
  ['the hop goes silent, as when the host agent freezes', ({ hop }) => Object.assign(hop, { cut: true })],
  ['only the host agent is cut off', ({ hostPath }) => Object.assign(hostPath, { cut: true })],
])('it reports by itself when %s', async (_, fault) => {
  const parts = await node();
  await parts.share();
  await fault(parts);
  await parts.streamOf('pod', { carried: false, route: Route.POD });
});

test('while the aggregator is away it waits for its carrier, and then comes back on that connection', async () => {
  const { hostPath, podPath, hostReach, podReach, pod, streamOf, share } = await node();
  const carried = await share();
  const hosts = await streamOf('host');
  hostReach[POD] = podReach[POD] = await closedPort();
  hostPath.cut = true;
  await eventually(() => expect(pod.logs.join()).toContain('cannot reach the aggregator'));
  hostPath.cut = false;
  hostReach[POD] = hostPath.endpoint;
  await eventually(() => expect([carried.ended, hosts.ended]).toEqual([true, true]));
  await streamOf('pod', { carried: true });
  expect(podPath.accepted).toBe(1);
});

test('with a wrong key it stays on its own connection', async () => {
  const { hop, podPath, pod, offer, streamOf } = await node();
  await offer(new Uint8Array(32));
  await eventually(() => expect(pod.logs.join()).toContain('does not carry'));
  await streamOf('pod', { carried: false });
  expect([hop.accepted > 0, podPath.open]).toEqual([true, 1]);
});

test('callers without the key get nowhere, and do not keep the pod agent out', async () => {
  const { relay, share } = await node();
  const idle = await Promise.all(Array.from({ length: 6 }, () => call(relay)));
  for (const { socket } of idle) socket.write(Uint8Array.of(HOP_PREFACE));
  const keyless = await call(relay);
  keyless.socket.write(Uint8Array.of(HOP_PREFACE));
  const [error] = await once(connectTls({ socket: keyless.socket, rejectUnauthorized: false }), 'error');
  expect(error.code).toMatch(/SSL|ECONNRESET/);
  await share();
  await Promise.all(idle.map(({ closed }) => closed));
});

test('a server with a certificate and no key cannot pass for a carrier', async () => {
  const { certificate, key } = await selfSigned();
  const impostor = createTlsServer({ cert: certificate, key });
  const endpoint = await tcpServer((socket) =>
    socket.once('readable', () => socket.read(1) && impostor.emit('connection', socket)),
  );
  await expect(secureHop(dialer.connectTcp(endpoint), new Uint8Array(32))).rejects.toThrow(/handshake failure/);
});

test('a hop that is reset before its first byte fails, and does not crash the agent', async () => {
  // As grpc-js hands it over: connected, and with no listener for errors.
  const socket = new Duplex({ read() {}, write: (_bytes, _encoding, done) => done(new Error('write ECONNRESET')) });
  await expect(secureHop(socket, new Uint8Array(32))).rejects.toThrow('write ECONNRESET');
});
