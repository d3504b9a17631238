// The route over a scripted world: no socket is opened.
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { INVENTORY } from '../../demo/cluster/inventory.ts';
import { AGENTS, RESOLV_CONF } from '../../demo/cluster/layout.ts';
import { explainRoutes, MAX_CONCURRENT_EXPLAINS } from './explain-routes.ts';

function answer({ name, type }, rcode = 0, rttMs = 1) {
  const answers = rcode === 0 && type === 'A' ? [{ name, type, data: '192.0.2.80' }] : [];
  return { ending: 'answered', rttMs, answer: { rcode, recursionAvailable: true, answers, additionals: [] } };
}

function setUp({ reply = (probe) => answer(probe), silent = [], findings = [], paused = false } = {}) {
  const agents = AGENTS.map(({ name, node, network }) => ({
    node,
    network,
    reporting: !silent.includes(name),
    facts: { resolvConf: RESOLV_CONF[network], hostsFile: '' },
  }));
  const settings = { ...DEFAULT_SETTINGS, paused };
  const situation = { now: 0, inventory: INVENTORY, topology: buildTopology(INVENTORY, agents), settings };
  const probes = [];
  const run = async (probe) => reply(probe, probes.push(probe));
  const [route] = explainRoutes({
    world: { situation: () => situation, run },
    catchUp: async () => {},
    report: () => ({ findings }),
  });
  const ask = async (body, signal = new AbortController().signal) =>
    JSON.parse((await route.handle({ body: JSON.stringify(body), signal })).body);
  return { ask, probes };
}

const resultsOf = ({ lookups }) => lookups.map(({ result }) => result);

test('a host alias answers with no query', async () => {
  const { ask, probes } = setUp();
  const { lookups } = await ask({ name: 'db', hostAliases: [{ ip: '192.0.2.7', hostnames: ['DB'] }] });
  expect(lookups).toMatchObject(Array(3).fill({ fromHostsFile: true, addresses: ['192.0.2.7'] }));
  expect(probes).toEqual([]);
});

test('the agent on the node and network of the pod asks', async () => {
  const { ask, probes } = setUp();
  await ask({ name: 'db.', node: 'node3', dnsPolicy: 'Default' });
  expect(probes).toMatchObject(Array(2).fill({ node: 'node3', network: 'pod', server: { address: '192.0.2.53' } }));
});

test('a refused server gets no query, and only the walks that need it are unknown', async () => {
  const { ask, probes } = setUp();
  const explanation = await ask({ name: 'db', dnsConfig: { nameservers: ['127.0.0.1'] } });
  expect([explanation.status, ...resultsOf(explanation)]).toEqual(['unknown', 'found', 'unknown', 'found']);
  expect(new Set(probes.map(({ server }) => server.address))).toEqual(new Set(['10.96.0.10']));
});

test('an agent that gives no result is not taken for a silent server', async () => {
  const explanation = await setUp({ reply: () => undefined }).ask({ name: 'db' });
  expect([explanation.status, ...resultsOf(explanation)]).toEqual(Array(4).fill('unknown'));
});

test('lost packets cost a timeout, and not the lookup', async () => {
  const reply = (probe, nth) => (nth <= 2 ? { ending: 'timeout', rttMs: 3000 } : answer(probe));
  const explanation = await setUp({ reply }).ask({ name: 'db.' });
  expect(explanation.lookups).toMatchObject([5001, 2501, 5001].map((ms) => ({ result: 'found', ms })));
  expect(explanation.notes.join()).toContain('only when sent again');
});

test('a slow SERVFAIL under a search domain stops musl alone', async () => {
  const reply = (probe) =>
    probe.name.endsWith('.corp.test') ? answer(probe, 2, 2000) : answer(probe, probe.name.endsWith('.local') ? 3 : 0);
  expect(resultsOf(await setUp({ reply }).ask({ name: 'example.com' }))).toEqual(['found', 'try-again', 'found']);
});

test('the largest silent walk sends each query twice and no more', async () => {
  const { ask, probes } = setUp({ reply: () => ({ ending: 'timeout', rttMs: 3000 }) });
  const searches = Array.from({ length: 32 }, (_, index) => `d${index}.test`);
  await ask({ name: 'db', dnsConfig: { searches, nameservers: ['192.0.2.1', '192.0.2.2', '192.0.2.3'] } });
  expect(probes).toHaveLength(2 * 33 * 3 * 2);
});

test('only findings that bear on the lookup come with it', async () => {
  const finding = (code, rest) => ({ code, severity: 'warning', scope: 'cluster', nodes: [], names: [], ...rest });
  const findings = [
    finding('search-domain-wildcard', { names: ['corp.test'] }),
    finding('dns-replica-down', { nodes: ['node2'] }),
    finding('dns-upstream-timeout', { names: ['192.0.2.53'] }),
    finding('agent-missing', { nodes: ['node3'] }),
    finding('host-record-missing', { scope: 'tenant', names: ['example.com'] }),
  ];
  const { ask } = setUp({ findings });
  const codes = async (body) => (await ask(body)).findings.map(({ code }) => code);
  expect(await codes({ name: 'shop' })).toEqual(['search-domain-wildcard', 'dns-replica-down']);
  expect(await codes({ name: 'www.example.com.' })).toEqual(['dns-replica-down', 'dns-upstream-timeout']);
  expect(await codes({ name: 'example.com.', node: 'node3', hostNetwork: true })).toEqual([
    'dns-upstream-timeout',
    'agent-missing',
    'host-record-missing',
  ]);
  expect((await ask({ name: 'shop' })).status).toBe('degraded');
});

test('a silent agent is passed over, or named where its node was asked for', async () => {
  const { ask } = setUp({ silent: ['whydns-agent-pod-node1'] });
  expect((await ask({ name: 'db' })).node).toBe('node2');
  await expect(ask({ name: 'db', node: 'node1' })).rejects.toThrow('The pod agent on node1 does not report');
  await expect(ask({ name: 'db', node: 'node9' })).rejects.toMatchObject({ status: 400, field: 'node' });
});

test('a pause and a crowd are refused', async () => {
  await expect(setUp({ paused: true }).ask({ name: 'db' })).rejects.toMatchObject({ status: 409 });
  const { ask } = setUp();
  const running = Array.from({ length: MAX_CONCURRENT_EXPLAINS }, () => ask({ name: 'db' }));
  await expect(ask({ name: 'db' })).rejects.toMatchObject({ status: 429 });
  await Promise.all(running);
  expect((await ask({ name: 'db' })).status).toBe('healthy');
});

test('callers that hang up free their slots, and no more is sent for them', async () => {
  const { ask, probes } = setUp({ reply: (probe) => (probe.name === 'db' ? answer(probe) : new Promise(() => {})) });
  const caller = new AbortController();
  const running = Array.from({ length: MAX_CONCURRENT_EXPLAINS }, () => ask({ name: 'silent.' }, caller.signal));
  await expect(ask({ name: 'db.' })).rejects.toMatchObject({ status: 429 });
  const sent = probes.length;
  caller.abort();
  await Promise.all(running);
  expect(probes).toHaveLength(sent);
  expect((await ask({ name: 'db.' })).status).toBe('healthy');
});
