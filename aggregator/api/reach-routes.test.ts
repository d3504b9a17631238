// The route over a scripted world: no socket is opened.
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { INVENTORY } from '../../demo/cluster/inventory.ts';
import { AGENTS, NODES, podAddress, RESOLV_CONF } from '../../demo/cluster/layout.ts';
import { stagedServices } from '../../demo/cluster/service-directory.ts';
import { MAX_CONCURRENT_REACHES, PORTS_AT_ONCE, reachRoutes } from './reach-routes.ts';

const FRONT = '10.96.7.7';
const ports = (port) => [{ name: '', port, protocol: 'TCP' }];
const backendOn = (node, index = 0) => ({
  address: podAddress(node, 100 + index),
  node,
  pod: `${node}-${index}`,
  ready: true,
  ports: ports(8080),
});
const BACKEND = backendOn('node2');
const open = (code, ...nodes) => ({ id: code, code, scope: 'cluster', severity: 'critical', nodes, names: [] });

/** `fails` gives how a probe ends, where it is not answered. */
function setUp({
  fails = () => undefined,
  findings = [],
  endpoints = [BACKEND],
  noHostAgents = false,
  level = 3,
} = {}) {
  const service = { namespace: 'shop', name: 'db', clusterIps: [FRONT], ports: ports(80), selector: {}, endpoints };
  const inventory = { ...INVENTORY, noHostAgents, services: [...INVENTORY.services, service] };
  const agents = AGENTS.map(({ name, node, network }) => ({
    node,
    network,
    podUid: `uid-${name}`,
    reporting: true,
    facts: { resolvConf: RESOLV_CONF[network], hostsFile: '', echoPort: 9551, probeLevel: level, mtu: 1450 },
  }));
  const situation = { now: 0, inventory, topology: buildTopology(inventory, agents), settings: DEFAULT_SETTINGS };
  const probes = [];
  const swept = [];
  const [route] = reachRoutes({
    world: {
      situation: () => situation,
      services: stagedServices(() => inventory),
      sleep: () => new Promise(setImmediate),
      async run(probe) {
        probes.push(probe);
        return { ending: (await fails(probe)) || 'answered', rttMs: 1 };
      },
    },
    catchUp: async () => {},
    report: () => ({ findings }),
    sweeps: { start: (request) => void swept.push(request) },
  });
  const ask = async (body = {}) => {
    const text = JSON.stringify({ target: `${FRONT}:80`, node: 'node1', ...body });
    return JSON.parse((await route.handle({ body: text, signal: new AbortController().signal })).body);
  };
  return { ask, probes, swept };
}

const toBackend = ({ address }) => address === FRONT || address === BACKEND.address;
const refusing = (probe) => toBackend(probe) && 'refused';
const agentDenied = (probe) => toBackend(probe) && probe.network === 'pod' && 'timeout';
const cut = ({ node, address }) =>
  node === 'node1' && (address === FRONT || address.startsWith('10.244.2.')) && 'timeout';
const largeLost = ({ bytes }) => bytes && 'timeout';

test.each([
  ['a path that works', {}, 'healthy'],
  ['the same through older agents', { level: 2 }, 'healthy'],
  [
    "a cut at the caller's node that this path does not cross",
    { findings: [open('overlay-broken', 'node1', 'node3')] },
    'healthy',
  ],
  ['a backend that refuses its own node', { fails: refusing }, 'degraded', 'service-backend-refuses'],
  ['a refusal with no host agent, which a policy may have sent', { fails: refusing, noHostAgents: true }, 'unknown'],
  ['an agent that a policy may deny', { fails: agentDenied }, 'unknown'],
  [
    'the same beside a cut elsewhere',
    { fails: agentDenied, findings: [open('overlay-broken', 'node2', 'node3')] },
    'unknown',
  ],
  ['a cut on the path', { fails: cut, findings: [open('overlay-broken', 'node2')] }, 'degraded', 'overlay-broken'],
  ['a cut that nothing has named', { fails: cut }, 'degraded', 'overlay-broken'],
  ['the same where the nodes do not talk either', { fails: (probe) => probe.node === 'node1' && 'timeout' }, 'unknown'],
  [
    "the same where whydns's own port is blocked",
    { fails: cut, findings: [open('probe-blocked', 'node2')] },
    'unknown',
  ],
  [
    'large packets that vanish',
    { fails: largeLost, findings: [open('mtu-blackhole', 'node2')] },
    'degraded',
    'mtu-blackhole',
  ],
  ['stale rules', { fails: ({ address }) => address === FRONT && 'timeout' }, 'degraded', 'service-proxy-broken'],
  ['no endpoints', { endpoints: [] }, 'degraded', 'service-no-endpoints'],
])('%s', async (_, world, status, ...codes) => {
  const reach = await setUp(world).ask();
  expect([reach.status, ...reach.findings.map(({ code }) => code)]).toEqual([status, ...codes]);
});

test('a sweep runs only for a fault of the cluster that has no finding yet', async () => {
  const worlds = [
    {},
    { fails: agentDenied },
    { fails: cut, findings: [open('overlay-broken', 'node2')] },
    { fails: cut },
  ].map(setUp);
  await Promise.all(worlds.map(({ ask }) => ask()));
  expect(worlds.map(({ swept }) => swept.length)).toEqual([0, 0, 0, 1]);
});

test('a large Service is sampled on each of its nodes, and says so', async () => {
  const endpoints = NODES.flatMap((node) => Array.from({ length: 100 }, (_, index) => backendOn(node, index)));
  const { measurement, notChecked } = await setUp({ endpoints }).ask();
  expect(NODES.map((node) => measurement.backends.filter((each) => each.node === node).length)).toEqual([6, 5, 5]);
  expect(notChecked).toContainEqual(expect.objectContaining({ check: '284 backends' }));
});

test.each([2, 3])('a guarded address gets no probe from an agent of level %i', async (level) => {
  const { ask, probes } = setUp({ level, endpoints: [{ ...BACKEND, address: '169.254.169.254' }] });
  expect((await ask({ target: '127.0.0.1:22' })).status).toBe('unknown');
  expect((await ask({ target: '169.254.169.254:80', otherPorts: [81] })).status).toBe('unknown');
  expect(probes).toEqual([]);
  await ask();
  expect(probes.map(({ address }) => address)).not.toContain('169.254.169.254');
});

test('a port that is given twice is tried once', async () => {
  const { measurement } = await setUp().ask({ target: `${BACKEND.address}:81`, otherPorts: [81] });
  expect(measurement.otherPorts).toMatchObject([{ port: 81, ending: 'answered' }]);
});

test('ports are rationed, and so are requests at once', async () => {
  const { ask } = setUp();
  const fourPorts = { target: `${BACKEND.address}:1`, otherPorts: [2, 3, 4] };
  for (let asked = 0; asked < PORTS_AT_ONCE; asked += 4)
    expect((await ask(fourPorts)).measurement.otherPorts).toHaveLength(4);
  await expect(ask()).rejects.toMatchObject({ status: 429 });

  const busy = setUp();
  const results = await Promise.allSettled(Array.from({ length: MAX_CONCURRENT_REACHES + 1 }, () => busy.ask()));
  expect(results.flatMap(({ reason }) => reason?.status ?? [])).toEqual([429]);
});

test.each([
  [{ target: '192.0.2.99' }, 'target'],
  [{ target: 'db:70000' }, 'target'],
  [{ target: 'http://db', udp: true }, 'udp'],
  [{ target: 'db:80', otherPorts: [81] }, 'otherPorts'],
  [{ otherPorts: [1, 2, 3, 4] }, 'otherPorts'],
])('%j is refused', async (body, field) => {
  await expect(setUp().ask(body)).rejects.toMatchObject({ status: 400, field });
});
