// Who gets in at the aggregator's two ports, and that no credential gets out.
import { once } from 'node:events';
import { create } from '@bufbuild/protobuf';
import { ChannelCredentials, Client, Metadata, status } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startAgent } from '../../agent/agent.ts';
import { eventually } from '../../agent/testing/sockets.ts';
import { createRoutes } from '../../aggregator/api/routes.ts';
import { encodeDirectory } from '../../aggregator/kube/directory.ts';
import { encodeBundle } from '../../cli/bundle/format.ts';
import { createControlPlane } from '../../demo/cluster/control-plane.ts';
import { AGENTS, hostOf, PORTS, RESOLV_CONF } from '../../demo/cluster/layout.ts';
import { TIMINGS } from '../../demo/cluster/pace.ts';
import { agentService } from '../../proto/binding.ts';
import { CheckRouteRequestSchema, ExchangeRequestSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type Rig, startRig } from './rig.ts';

const OPEN = ['/healthz', '/readyz', '/metrics'];
// From the real table, so that a new route is tried without being listed here.
const ROUTES = createRoutes({ recent: () => [], timeline: () => ({}) });
const GUARDED = ROUTES.filter(({ path }) => !OPEN.includes(path));
const [POD_AGENT] = AGENTS;

let rig: Rig;
let onHost: Rig;
beforeAll(async () => {
  [rig, onHost] = await Promise.all([startRig(), startRig({ onHostNetwork: true })]);
});
afterAll(() => Promise.all([rig.stop(), onHost.stop()]));

describe('the HTTP port', () => {
  async function admitted(to, headers) {
    const replies = await Promise.all(GUARDED.map(({ method, path }) => to.ask(method, path, headers)));
    return GUARDED.filter((_, index) => replies[index].status !== 401);
  }

  test('only health and metrics need no token', async () => {
    expect(await admitted(onHost, {})).toEqual([]);
    for (const path of OPEN) expect((await onHost.ask('GET', path)).status).toBe(200);
  });

  test('the API token opens every route, and so does a port-forward', async () => {
    const { apiToken } = onHost.credentials;
    expect(GUARDED.map(({ path }) => path)).toContain('/api/v1/evidence');
    expect(await admitted(onHost, { authorization: `Bearer ${apiToken}` })).toEqual(GUARDED);
    expect(await admitted(onHost, { 'x-whydns-token': apiToken })).toEqual(GUARDED);
    expect(await admitted(rig, { host: 'localhost:8080', origin: 'http://localhost:8080' })).toEqual(GUARDED);
  });

  test("an agent's token opens none, nor does another install's", async () => {
    for (const token of [await onHost.issueToken(POD_AGENT), rig.credentials.apiToken])
      expect(await admitted(onHost, { authorization: `Bearer ${token}`, 'x-whydns-token': token })).toEqual([]);
  });

  const fromAnotherSite = (mode, dest) => ({
    'sec-fetch-site': 'cross-site',
    'sec-fetch-mode': mode,
    'sec-fetch-dest': dest,
  });

  test.each([
    ['a rebound name', { host: 'rebound.test:8080', origin: 'http://rebound.test:8080' }],
    ['a rebound name that claims a proxy', { host: 'rebound.test', 'x-forwarded-host': 'localhost' }],
    ['a name that only begins like loopback', { host: '127.0.0.1.rebound.test' }],
    ["another site's script", { ...fromAnotherSite('cors', 'empty'), origin: 'https://other.test' }],
    ["another site's form", { ...fromAnotherSite('navigate', 'document'), origin: 'null' }],
    ["another site's image", fromAnotherSite('no-cors', 'image')],
    ["another site's frame", fromAnotherSite('navigate', 'iframe')],
    ['a page on another local port', { 'sec-fetch-site': 'same-site', 'sec-fetch-mode': 'no-cors' }],
  ])('a forwarded port refuses %s', async (_, headers) => {
    expect(await admitted(rig, headers)).toEqual([]);
  });

  test('a link from another site still opens the page', async () => {
    expect((await rig.ask('GET', '/', fromAnotherSite('navigate', 'document'))).status).toBe(200);
  });

  test.each(['/metrics/../api/v1/report', '/api/v1/report?/metrics', '//api/v1/report', '/api/v1/%72eport'])(
    '%s is no way round',
    async (path) => {
      for (const method of ['GET', 'HEAD', 'OPTIONS']) expect((await onHost.ask(method, path)).status).toBe(401);
    },
  );

  test('the page that comes with a refusal holds nothing of the cluster', async () => {
    const { body } = await onHost.ask('GET', '/');
    expect(body).toContain('<title>whydns</title>');
    expect(body).not.toContain(POD_AGENT.node);
  });
});

describe("the agents' port", () => {
  function clientWith(token) {
    const { caPem, serverName } = rig.credentials.directory;
    const client = new Client(`ipv4:127.0.0.1:${rig.grpcPort}`, ChannelCredentials.createSsl(Buffer.from(caPem)), {
      'grpc.ssl_target_name_override': serverName,
      'grpc.enable_http_proxy': 0,
    });
    onTestFinished(() => client.close());
    const metadata = new Metadata();
    if (token) metadata.set('authorization', `Bearer ${token}`);
    const wire = ({ path, requestSerialize, responseDeserialize }) => [path, requestSerialize, responseDeserialize];
    return {
      checkRoute: () =>
        new Promise((resolve) =>
          client.makeUnaryRequest(...wire(agentService.checkRoute), create(CheckRouteRequestSchema), metadata, resolve),
        ),
      hello(facts = {}) {
        const stream = client.makeBidiStreamRequest(...wire(agentService.exchange), metadata);
        stream.on('error', () => {});
        stream.write(create(ExchangeRequestSchema, { message: { case: 'hello', value: { facts } } }));
        onTestFinished(() => stream.cancel());
        return stream;
      },
    };
  }

  const knownAgents = async () => JSON.parse((await rig.ask('GET', '/api/v1/evidence')).body).agents;

  test.each([
    ['no token', () => undefined, /no bearer token/],
    ['the API token', () => rig.credentials.apiToken, /not a service-account token/],
    ["another service account's", () => rig.issueToken(POD_AGENT, { serviceAccount: 'default' }), /not an agent's/],
    ["another audience's", () => rig.issueToken(POD_AGENT, { audience: 'api' }), /audience/],
    [
      "a pod agent's that claims the host network",
      () => rig.issueToken({ ...POD_AGENT, network: 'host' }),
      /other agent's service account/,
    ],
    ["another cluster's", async () => (await createControlPlane()).issueToken(POD_AGENT), /signature/],
  ])('both calls refuse %s', async (_, tokenOf, reason) => {
    const client = clientWith(await tokenOf());
    const refusal = { code: status.UNAUTHENTICATED, details: expect.stringMatching(reason) };
    expect(await client.checkRoute()).toMatchObject(refusal);
    await expect(once(client.hello(), 'data')).rejects.toMatchObject(refusal);
  });

  test('an agent speaks for the node of its pod, whatever its token and its facts claim', async () => {
    const token = await rig.issueToken({ ...POD_AGENT, node: 'node2' });
    await once(clientWith(token).hello({ identity: 'node2', hostsFile: '192.0.2.12 node2' }), 'data');
    // An agent is greeted at once, and is in the evidence from the next plan on.
    await eventually(async () => expect(await knownAgents()).toMatchObject([{ node: 'node1', network: 'pod' }]));
  });
});

test('no token or key is logged, stored, served or bundled', async () => {
  const own = await startRig();
  onTestFinished(own.stop);
  const { apiToken, serverKey, directory } = own.credentials;
  const tokens = await Promise.all([own.issueToken(AGENTS[0]), own.issueToken(AGENTS[1], { audience: 'api' })]);
  for (const [index, token] of tokens.entries()) {
    const { network, node } = AGENTS[index];
    const agent = await startAgent({
      network,
      hostIps: [hostOf(node).address],
      echoPort: PORTS.echo,
      relayPort: PORTS.relay,
      dialer: own.dialer,
      readDirectory: () => encodeDirectory(directory),
      readToken: () => token,
      readResolvConf: () => RESOLV_CONF[network],
      readHostsFile: () => '',
      log: own.log,
      timings: TIMINGS,
    });
    onTestFinished(agent.stop);
  }
  const get = async (path) => (await own.ask('GET', path, { 'x-whydns-token': apiToken })).body;
  await eventually(async () => {
    expect(own.written.log.filter((line) => line.includes('not for the audience')).length).toBeGreaterThan(1);
    expect(JSON.parse(await get('/api/v1/report')).agents.reporting).toBe(1);
  });

  const served = {};
  for (const { method, path } of ROUTES) if (method === 'GET') served[path] = await get(path);
  const misplaced = await own.ask('GET', `/${apiToken}`, { host: 'other.test', authorization: `Basic ${apiToken}` });
  const [report, evidence] = ['report', 'evidence'].map((name) => JSON.parse(served[`/api/v1/${name}`]));
  await own.stop();
  expect(own.written.stored).not.toEqual([]);

  const outputs = Object.entries({ ...served, ...own.written, misplaced, bundle: encodeBundle({ report, evidence }) });
  // A signature is all that an agent's token keeps secret, and a line of the key stands for the whole.
  const secrets = [apiToken, serverKey.split('\n')[2], ...tokens.map((token) => token.split('.')[2])];
  const leaking = outputs.filter(([, output]) => secrets.some((secret) => JSON.stringify(output).includes(secret)));
  expect(leaking.map(([name]) => name)).toEqual([]);
});
