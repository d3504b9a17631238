import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HEALTHY, startFakeCluster } from '../../test/cli/fake-cluster.ts';
import { temporaryFolder, whydns } from '../../test/cli/whydns.ts';
// The command loads this late. Loaded here, it takes none of the first test's time.
import '../kube/kubeconfig.ts';
import { hostPortsOf } from './adapt.ts';
import { reportXml } from './junit.ts';
import { pathOf, readManifest } from './objects.ts';
import { completed } from './verdict.ts';

async function preflight(changes, ...args) {
  const cluster = await startFakeCluster(changes);
  const file = join(temporaryFolder(), 'config');
  const config = {
    'current-context': 'fake',
    clusters: [{ name: 'fake', cluster: { server: cluster.url, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'fake', user: { token: cluster.token } }],
    contexts: [{ name: 'fake', context: { cluster: 'fake', user: 'fake' } }],
  };
  writeFileSync(file, JSON.stringify(config));
  const result = await whydns('preflight', '--kubeconfig', file, ...args);
  return { ...result, created: cluster.created, left: [...cluster.stored.keys()] };
}

const waiting = (reason, message) => ({ containerStatuses: [{ state: { waiting: { reason, message } } }] });
const only = (wanted, status) => (component) => (component === wanted ? status : undefined);
const BAD_IMAGE = { statusOf: only('aggregator', waiting('ErrImagePull', 'not found')) };

test('it runs beside an install and an earlier run, and removes only what it made', async () => {
  const others = [
    ...readManifest(),
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'whydns-preflight-1' } },
    { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'ci', name: 'login' }, data: { key: 'eA==' } },
  ];
  const existing = Object.fromEntries(others.map((object) => [pathOf(object), object]));
  const flags = ['-l', 'name=node2', '--peers', '1', '--agent-image', 'a.test/agent:2', '--pull-secret', 'ci/login'];
  const { code, json, stderr, created, left } = await preflight({ existing }, '-o', 'json', ...flags);
  expect([code, json().verdict, left]).toEqual([0, 'healthy', Object.keys(existing)]);
  expect(stderr).toContain('kubectl delete namespace whydns-preflight-1');
  expect(created).toHaveLength(readManifest().length + 1);

  const [{ metadata: home }, ...rest] = created;
  expect(home.name).toBe('whydns-preflight-2');
  for (const { metadata } of rest.filter(({ metadata }) => metadata.namespace !== home.name))
    expect(metadata.ownerReferences).toMatchObject([{ kind: 'Namespace', name: home.name, uid: home.uid }]);
  for (const { roleRef, subjects } of rest.filter(({ roleRef }) => roleRef)) {
    expect(rest.some(({ kind, metadata }) => kind === roleRef.kind && metadata.name === roleRef.name)).toBe(true);
    expect(subjects).toMatchObject([{ namespace: home.name }]);
  }
  const eventRules = rest.flatMap(({ rules = [] }) => rules).filter(({ resources }) => resources?.includes('events'));
  expect(eventRules.flatMap(({ verbs }) => verbs)).not.toContain('create');
  expect(rest.flatMap(hostPortsOf)).toEqual([9873, 9874, 9875]);

  const [aggregator, agent] = rest.flatMap(({ spec }) => spec?.template?.spec ?? []);
  expect(aggregator.containers[0].env).toContainEqual({ name: 'WHYDNS_ONLY_NODES', value: 'node2,node1' });
  expect(aggregator.containers[0].env).toContainEqual({ name: 'WHYDNS_RELAY_PORT', value: '9874' });
  expect(agent).toMatchObject({ containers: [{ image: 'a.test/agent:2' }], imagePullSecrets: [{ name: 'pull-1' }] });
  expect(rest[0]).toMatchObject({ metadata: { name: 'pull-1' }, data: { key: 'eA==' } });
});

test.each([
  ['a selector with no node', {}, ['-l', 'name=nope'], /No node matches/],
  ['an empty selector', {}, ['-l', ' '], /Give a label selector/],
  [
    'a missing permission',
    { allows: ({ verb, resource }) => verb !== 'delete' || resource !== 'priorityclasses' },
    [],
    /You may not:\n {2}delete priorityclasses.scheduling.k8s.io\n$/,
  ],
])('%s makes nothing', async (_, changes, args, message) => {
  const { code, stderr, created } = await preflight(changes, ...args);
  expect([code, created]).toEqual([2, []]);
  expect(stderr).toMatch(message);
});

test.each([
  ['a bad image', BAD_IMAGE, /aggregator on node1 cannot pull its image: localhost\/whydns-aggregator.*not found/],
  [
    'full nodes',
    { statusOf: only('agent-pod', { conditions: [{ type: 'PodScheduled', status: 'False', message: 'Too many' }] }) },
    /pod agent on node1 and node2 cannot be scheduled: Too many/,
  ],
  [
    'Pod Security',
    {
      statusOf: only('agent-host', null),
      intercept(_method, path, _body, stored) {
        if (!path.endsWith('/events') || ![...stored.keys()].some((key) => key.includes('/daemonsets/'))) return;
        const involvedObject = { name: 'whydns-agent-host' };
        return [200, { items: [{ reason: 'FailedCreate', involvedObject, message: 'violates PodSecurity' }] }];
      },
    },
    /host agent cannot be admitted: violates PodSecurity\n.*--no-host-agents/,
  ],
  [
    'no network, even on the host',
    {
      statusOf: (_, { hostNetwork }) => (hostNetwork ? waiting('RunContainerError', 'on the host') : {}),
      events: [{ reason: 'FailedCreatePodSandBox', involvedObject: { name: 'aggregator-node1-undefined' } }],
    },
    /gets no network.*moves to the host network.*cannot run: RunContainerError: on the host/s,
  ],
  [
    'a lost answer',
    {
      intercept(method, path, body, stored) {
        if (method !== 'POST' || body.kind !== 'ClusterRole') return;
        stored.set(`${path}/${body.metadata.name}`, body);
        return [504, { message: 'timed out' }];
      },
    },
    /Cannot create the ClusterRole .*timed out/,
  ],
  [
    'a signal while it installs',
    { intercept: (_method, _path, body) => void (body?.kind === 'ClusterRoleBinding' && process.emit('SIGHUP')) },
    /Interrupted/,
  ],
])('%s is named, and leaves nothing', async (_, changes, message) => {
  const { code, stderr, created, left } = await preflight(changes);
  expect(stderr).toMatch(message);
  expect([code, created.length > 0, left]).toEqual([2, true, []]);
});

test('it names what it could not remove, and an error is JUnit too', async () => {
  const intercept = (method, path) =>
    method === 'DELETE' && path.includes('/clusterroles/') ? [403, { message: 'protected' }] : undefined;
  const { stdout, stderr, left } = await preflight({ ...BAD_IMAGE, intercept }, '-o', 'junit');
  expect(left).toHaveLength(1);
  expect(stderr).toMatch(/Not removed: ClusterRole (\S+): .*protected.*\n *kubectl delete clusterrole \1/);
  expect(stdout).toMatch(/^<\?xml.*errors="1".*<error message="The aggregator/s);
});

test('a sweep that cannot tell is sent again', async () => {
  const sweeps = ['unknown', 'degraded'].map((status) => [200, { ...HEALTHY, status }]);
  const intercept = (_method, path) => (path.endsWith('/sweeps') ? sweeps.shift() : undefined);
  const { code, stdout, left } = await preflight({ intercept }, '-o', 'junit');
  expect([code, left]).toEqual([1, []]);
  expect(stdout).toContain('<failure message="Cluster degraded."');
});

test('a silent agent or a selected node that is not Ready is never healthy', () => {
  const choice = { peers: [], unready: [] };
  expect(completed(HEALTHY, choice, []).status).toBe('healthy');
  expect(completed({ ...HEALTHY, agents: { expected: 4, reporting: 3 } }, choice, []).status).toBe('unknown');
  expect(completed(HEALTHY, { ...choice, unready: ['node2'] }, []).status).toBe('unknown');
});

test('a finding that blames a node outside the pool asks for peers first', () => {
  const findings = ['node1', 'node2'].map((node) => ({ scope: 'cluster', nodes: [node], fix: 'Replace it.' }));
  const report = completed(
    { ...HEALTHY, status: 'degraded', findings },
    { names: ['node1'], peers: [], unready: [] },
    [],
  );
  expect(report.findings.map(({ fix }) => fix)).toEqual(['Replace it.', expect.stringMatching(/^Before.*--peers 2/)]);
});

test("JUnit skips what was not checked, and keeps the cluster's text as text", () => {
  const text = '</failure>]]>&"\u0000\ud800\uffff';
  const about = { nodes: [text], names: [] };
  const finding = { ...about, code: 'a', severity: 'critical', scope: 'cluster', summary: text, evidence: [text] };
  const notChecked = [{ ...about, check: text, reason: text }];
  const xml = reportXml({ status: 'degraded', findings: [{ ...finding, fix: text }], notChecked });
  expect(xml).toContain('tests="3" failures="2" errors="0" skipped="1"');
  expect(xml.match(/<\/failure>/g)).toHaveLength(2);
  expect(xml).not.toMatch(/]]>|&(?!#\d+;)|[^\n -~\ufffd]/);
});
