import { expect, test } from 'vitest';
import { slimAgentPod, slimWarning } from './agent-pods.ts';
import { slimCorefile, slimDnsCandidate } from './dns-pods.ts';
import { slimService, slimSlice } from './services.ts';
import { createStore } from './store.ts';

const NOW = 9_000_000;
const at = (seconds) => new Date(seconds * 1000).toISOString();
const meta = (name, rest) => ({ name, uid: name, namespace: 'ns', creationTimestamp: at(100), ...rest });
const service = (name, spec) => slimService({ metadata: meta(name), spec });
const slice = (name, ...endpoints) =>
  slimSlice({
    metadata: meta('s', { labels: { 'kubernetes.io/service-name': name }, managedFields: [{ time: at(200) }] }),
    ports: [{ name: 'dns', port: 5353, protocol: 'UDP' }],
    endpoints: endpoints.map(([address, ready]) => ({ addresses: [address], conditions: { ready } })),
  });

function setUp() {
  const names = ['nodes', 'services', 'slices', 'agents', 'warnings', 'dnsCandidates', 'corefiles'];
  names.push('ingresses', 'ingressClasses', 'gateways', 'httpRoutes', 'routes', 'certificates', 'requests');
  names.push('orders', 'challenges', 'issuers', 'clusterIssuers', 'hostEvents');
  names.push('policies', 'validating', 'mutating', 'apiServices', 'setupEvents');
  const items = Object.fromEntries(names.map((name) => [name, []]));
  const states = Object.fromEntries(names.map((name) => [name, { listed: true }]));
  const sources = Object.fromEntries(names.map((it) => [it, { items: () => items[it], state: () => states[it] }]));
  return { items, states, inventory: createStore(sources, { namespace: 'ns', aggregatorNode: 'n' }, () => NOW) };
}

test('dates the first listing by its own timestamps, and later only what changes an answer', () => {
  const { items, states, inventory } = setUp();
  states.slices = { listed: false };
  items.services = [service('web', { clusterIPs: ['10.96.0.5'] }), service('db', { clusterIPs: ['None'] })];
  expect(inventory().loaded).toBe(false);
  states.slices = { listed: true };
  items.slices = [slice('web', ['10.0.0.1']), slice('db', ['10.0.0.2']), slice('db', ['10.0.0.2', false])];
  const first = inventory();
  expect(first.loaded).toBe(true);
  expect(first.services).toMatchObject([
    { changedAt: 100_000, readyEndpoints: 1, endpoints: [] },
    { changedAt: 200_000, clusterIps: [], endpoints: [{ address: '10.0.0.2', ready: true }] },
  ]);

  items.slices = items.slices.toReversed();
  expect(inventory()).toBe(first);

  items.slices = [slice('web', ['10.0.0.1', false]), slice('db', ['10.0.0.2'])];
  expect(inventory().services[0]).toMatchObject({ changedAt: 100_000, readyEndpoints: 0 });
  expect(inventory().services[1]).toBe(first.services[1]);

  items.slices = [slice('db', ['10.0.0.3'])];
  expect(inventory().services[1].changedAt).toBe(NOW);
});

test('is stale only where essential data has stopped coming', () => {
  const { states, inventory } = setUp();
  states.nodes = { listed: false, brokenSince: 1, gap: 'forbidden' };
  states.corefiles = { listed: true, brokenSince: 2 };
  const gaps = [{ resource: 'nodes', reason: 'forbidden' }];
  expect(inventory()).toMatchObject({ loaded: true, incomplete: true, staleSince: undefined, gaps });
  states.services = { listed: true, brokenSince: 3 };
  expect(inventory().staleSince).toBe(3);
});

test.each([
  [60_000, NOW],
  [2000, undefined],
])('after an absence of %i ms, the return of the API server is dated %s', (absentMs, regainedAt) => {
  const { states, inventory } = setUp();
  states.slices = { listed: true, brokenSince: NOW - absentMs };
  expect(inventory().regainedAt).toBeUndefined();
  states.slices = { listed: true, brokenSince: NOW };
  inventory();
  states.slices = { listed: true };
  expect([inventory().regainedAt, inventory().regainedAt]).toEqual([regainedAt, regainedAt]);
});

test('Events explain missing agents only until they have started', () => {
  const { items, inventory } = setUp();
  const labels = { 'app.kubernetes.io/component': 'agent-host' };
  const agent = (phase, created) =>
    slimAgentPod({ metadata: meta('p', { labels, creationTimestamp: at(created) }), status: { phase } });
  const event = (kind, name, reason, message, seconds) =>
    slimWarning({ involvedObject: { kind, name, uid: name }, reason, message, lastTimestamp: at(seconds) });
  items.warnings = [
    event('Pod', 'p', 'FailedMount', 'configmap "whydns-directory" not found', 130),
    event('Pod', 'p', 'FailedCreatePodSandBox', 'no address', 120),
    event('Pod', 'p', 'FailedMount', 'older', 110),
    event('DaemonSet', 'whydns-agent-host', 'FailedCreate', 'violates PodSecurity', 110),
  ].filter(Boolean);
  items.agents = [agent('Pending', 100)];
  expect(inventory().agentPods).toMatchObject([{ network: 'host', problem: 'FailedCreatePodSandBox: no address' }]);
  expect(inventory().daemonSetProblems).toEqual({ host: 'FailedCreate: violates PodSecurity' });
  items.agents = [agent('Running', 115)];
  expect(inventory().agentPods[0].problem).toBeUndefined();
  expect(inventory().daemonSetProblems).toEqual({});
});

test('finds the pods behind port 53, with their own port and Corefile', () => {
  const { items, inventory } = setUp();
  const spec = { volumes: [{ configMap: { name: 'coredns' } }] };
  const pod = (name, app, phase) =>
    slimDnsCandidate({ metadata: meta(name, { labels: { app } }), spec, status: { phase } });
  items.services = [
    service('dns', { clusterIPs: ['10.96.0.10'], ports: [{ port: 53 }], selector: { app: 'dns' } }),
    service('no-selector', { ports: [{ port: 53 }] }),
  ];
  items.slices = [slice('dns', ['10.0.0.1'])];
  items.dnsCandidates = [pod('a', 'dns'), pod('b', 'other'), pod('evicted', 'dns', 'Failed')].filter(Boolean);
  items.corefiles = ['other', 'coredns'].map((it) =>
    slimCorefile({ metadata: meta(it), data: { Corefile: `# ${it}` } }),
  );
  expect(inventory().dnsPods).toMatchObject([{ name: 'a', corefile: '# coredns' }]);
  expect(inventory().services[0].endpoints).toMatchObject([{ ports: [{ port: 5353 }] }]);
});
