import { expect, onTestFinished, test, vi } from 'vitest';
import { CachePolicy, Reason, Route, Transport } from '../proto/gen/whydns/v1/agent_pb.ts';
import { fakeAggregator, selfSigned } from './testing/fake-aggregator.ts';
import { dialer, endpointOf, eventually, FREE_PORT, link } from './testing/sockets.ts';
import { AGGREGATOR_NODE, ECHO, HEALTH, OWN_NODE, PEER, POD, RELAY, SERVICE, said, start } from './testing/started.ts';

const results = (stream) => said(stream, 'report').flatMap((report) => report.results);
const streamOn = ({ streams }, route) =>
  eventually(() => {
    const stream = streams.find((candidate) => !candidate.ended && said(candidate, 'hello')[0].route === route);
    expect(stream).toBeDefined();
    return stream;
  });

test('says hello, runs a plan and a task, and says goodbye, all on the connection that it checked', async () => {
  const aggregator = await fakeAggregator();
  const path = await link(aggregator.endpoint);
  const reach = { [POD]: path.endpoint };
  const { agent, bound, files } = await start(aggregator, reach);
  reach[`udp ${PEER}`] = bound[`udp :: ${ECHO}`];
  reach[`tcp ${PEER}`] = bound[`tcp :: ${ECHO}`];
  const stream = await streamOn(aggregator, Route.POD);
  const { facts } = said(stream, 'hello')[0];
  expect([facts.resolvConf, facts.hostsFile.length, facts.echoPort]).toEqual([files.resolvConf, 65_536, ECHO]);

  const echo = (id, transport) => ({
    id,
    everyMs: 30,
    address: PEER,
    port: ECHO,
    kind: { case: 'echo', value: { transport } },
  });
  stream.send({ case: 'plan', value: { add: [echo(1, Transport.UDP)] } });
  await eventually(() => expect(said(stream, 'report').flatMap((report) => report.unchangedIds)).toContain(1));
  stream.send({ case: 'task', value: { probes: [echo(2, Transport.TCP)] } });
  await eventually(() =>
    expect(results(stream)).toMatchObject([1, 2].map((probeId) => ({ probeId, reason: Reason.ANSWERED }))),
  );

  files.resolvConf = 'search changed\n';
  await eventually(() => expect(said(stream, 'facts')).toMatchObject([{ resolvConf: 'search changed\n' }]));
  await agent.stop();
  expect(stream.received.at(-1).case).toBe('goodbye');
  expect(path.accepted).toBe(1);
});

test('passes over routes that hang or lose large messages, and leaves no socket on them', async () => {
  const aggregator = await fakeAggregator();
  const [silent, narrow] = await Promise.all([link(aggregator.endpoint), link(aggregator.endpoint)]);
  silent.cut = true;
  narrow.limitBytes = 6000;
  const reach = { [POD]: silent.endpoint, [SERVICE]: narrow.endpoint, [AGGREGATOR_NODE]: aggregator.endpoint };
  await start(aggregator, reach, { timings: { backoffMaxMs: 60_000 } });
  await streamOn(aggregator, Route.AGGREGATOR_HOST);
  await eventually(() => expect([silent, narrow]).toMatchObject(Array(2).fill({ accepted: 1, open: 0 })));
});

test('leaves a route that goes silent, and returns to it with no goodbye', async () => {
  const aggregator = await fakeAggregator();
  const path = await link(aggregator.endpoint);
  const reach = { [POD]: path.endpoint };
  await start(aggregator, reach, { timings: { keepaliveMs: 50, keepaliveTimeoutMs: 400, routeCheckMs: 600 } });
  await streamOn(aggregator, Route.POD);
  reach[SERVICE] = aggregator.endpoint;
  path.cut = true;
  const detour = await streamOn(aggregator, Route.SERVICE);
  path.cut = false;
  await eventually(() => expect(detour.ended).toBe(true));
  await streamOn(aggregator, Route.POD);
  expect(aggregator.streams.flatMap((stream) => said(stream, 'goodbye'))).toEqual([]);
});

test("reports through its own host agent, and that through the one on the aggregator's node", async () => {
  const aggregator = await fakeAggregator();
  const far = await start(aggregator, { [POD]: aggregator.endpoint }, { network: 'host', hostIps: [AGGREGATOR_NODE] });
  const near = await start(aggregator, { [AGGREGATOR_NODE]: far.bound[`tcp :: ${RELAY}`] }, { network: 'host' });
  const pod = await start(aggregator, { [OWN_NODE]: near.bound[`tcp :: ${RELAY}`] });
  const stream = await streamOn(aggregator, Route.OWN_HOST);
  expect(Object.keys(near.bound).sort()).toEqual([
    `tcp 127.0.0.1 ${HEALTH}`,
    `tcp :: ${ECHO}`,
    `tcp :: ${RELAY}`,
    `udp ${OWN_NODE} ${ECHO}`,
  ]);
  await pod.agent.stop();
  expect(stream.received.at(-1).case).toBe('goodbye');
});

test("reconnects with a new token and the stream's directory, and without its old plan", async () => {
  const aggregator = await fakeAggregator();
  const reach = { [POD]: aggregator.endpoint };
  const { files } = await start(aggregator, reach);
  const first = await streamOn(aggregator, Route.POD);
  first.send({ case: 'plan', value: { add: [{ id: 1, everyMs: 20 }] } });
  first.send({ case: 'directory', value: { ...files.directory, issuedAtMs: 2, podAddresses: [PEER] } });
  await eventually(() => expect(results(first)[0].reason).toBe(Reason.UNSUPPORTED));
  Object.assign(reach, { [POD]: undefined, [PEER]: aggregator.endpoint });
  files.token = 'token-2';
  first.end();
  await eventually(() => expect(said(aggregator.streams[1], 'report').length).toBeGreaterThan(1));
  expect(aggregator.streams[1].authorization).toBe('Bearer token-2');
  expect(results(aggregator.streams[1])).toEqual([]);
});

test('is ready without an aggregator, trusts only its CA, and warns once', async () => {
  const aggregator = await fakeAggregator();
  const reach = Object.fromEntries(
    [POD, SERVICE, AGGREGATOR_NODE, OWN_NODE].map((address) => [address, aggregator.endpoint]),
  );
  const { bound, logs } = await start({ caPem: (await selfSigned()).certificate }, reach);
  await eventually(() => expect(logs.filter((line) => line.includes('certificate')).length).toBeGreaterThan(2));
  expect(logs.filter((line) => JSON.parse(line).level > 20)).toHaveLength(1);
  expect(aggregator.streams).toEqual([]);
  const url = `http://127.0.0.1:${bound[`tcp :: ${HEALTH}`].port}`;
  expect([(await fetch(`${url}/readyz`)).status, (await fetch(url)).status]).toEqual([200, 404]);
});

test('keeps a damaged token out of its log', async () => {
  const aggregator = await fakeAggregator();
  const { logs } = await start(aggregator, { [POD]: aggregator.endpoint }, { readToken: () => 'top\nsecret' });
  await eventually(() => expect(logs.join()).toContain('token file'));
  expect(logs.join()).not.toContain('secret');
});

test('reports a port that is taken, and takes it once it is free', async () => {
  const aggregator = await fakeAggregator();
  const squatter = await dialer.listenUdp(FREE_PORT);
  const taken = endpointOf(squatter);
  await start(
    aggregator,
    { [POD]: aggregator.endpoint },
    { local: (_asked, protocol) => (protocol === 'udp' ? taken : FREE_PORT) },
  );
  const stream = await streamOn(aggregator, Route.POD);
  expect(said(stream, 'hello')[0].facts).toMatchObject({
    echoPort: 0,
    listenErrors: ['echo on UDP [::]:9853: EADDRINUSE'],
  });
  squatter.close();
  await eventually(() => expect(said(stream, 'facts')).toMatchObject([{ echoPort: ECHO, listenErrors: [] }]));
});

test.each([
  ['pod', { reason: Reason.ANSWERED, host: { ownAddresses: [PEER] } }],
  ['host', { reason: Reason.UNSUPPORTED }],
])('only a pod agent probes hosts: %s', async (network, expected) => {
  const aggregator = await fakeAggregator();
  await start(aggregator, { [POD]: aggregator.endpoint }, { network });
  const stream = await streamOn(aggregator, Route.POD);
  const value = { name: 'www.example.com', cachePolicy: CachePolicy.IF_KNOWN, ownAddresses: [PEER] };
  stream.send({ case: 'task', value: { probes: [{ id: 1, address: PEER, port: 53, kind: { case: 'host', value } }] } });
  await eventually(() => expect(results(stream)).toMatchObject([expected]));
});

test('a host agent takes no URL in a reach probe', async () => {
  const aggregator = await fakeAggregator();
  await start(aggregator, { [POD]: aggregator.endpoint }, { network: 'host' });
  const stream = await streamOn(aggregator, Route.POD);
  const value = { transport: 2, url: 'http://a.test/' };
  stream.send({
    case: 'task',
    value: { probes: [{ id: 1, address: PEER, port: 80, kind: { case: 'reach', value } }] },
  });
  await eventually(() => expect(results(stream)).toMatchObject([{ reason: Reason.UNSUPPORTED }]));
});

test("remembers a large fleet's spread, yet tries again at once when its stream ends", async () => {
  const random = vi.spyOn(Math, 'random').mockReturnValue(0.99);
  onTestFinished(() => random.mockRestore());
  const aggregator = await fakeAggregator();
  const { files } = await start(aggregator, { [POD]: aggregator.endpoint });
  const first = await streamOn(aggregator, Route.POD);
  first.send({ case: 'plan', value: { reconnectWithinMs: 50_000 } });
  first.end();
  await eventually(() => expect(aggregator.streams).toHaveLength(2));

  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  files.token = '';
  aggregator.streams[1].end();
  await eventually(() => expect(timers).toHaveBeenCalledWith(expect.any(Function), 0.99 * 50_000));
});
