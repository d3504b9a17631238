// The manifest grants every call that the code makes, and nothing else.
import { createServer } from 'node:http';
import { devNull } from 'node:os';
import { generateKeyPair, SignJWT } from 'jose';
import { expect, test, vi } from 'vitest';
import { tcpServer } from '../../agent/testing/sockets.ts';
import { reply, startFakeApi } from '../../aggregator/kube/fake-api-server.ts';
import { connectCluster } from '../../aggregator/kube/kube-cluster.ts';
import { whydns } from '../cli/whydns.ts';
import { accessOf, compare, describeAccess, grantsOfAccount, grantsOfRole } from './rbac.ts';

const OWN = '/api/v1/namespaces/whydns';

test("the aggregator's permissions are exactly its calls", async () => {
  const fake = await startFakeApi();
  // An earlier aggregator's, so that the directory is updated where the rest is created.
  fake.put(`${OWN}/configmaps`, { metadata: { name: 'whydns-directory' } });
  const location = { grpcPort: 9850, relayPort: 9854, podAddresses: ['10.244.1.5'], hostAddresses: ['192.0.2.1'] };
  const place = { namespace: 'whydns', dnsNamespace: 'kube-system', nodeName: 'node1', location };
  const cluster = await connectCluster({ ...fake.context, ...place, api: fake.config });

  const regarding = { apiVersion: 'v1', kind: 'Service', namespace: 'shop', name: 'web', uid: 'u' };
  // The fake publishes no keys, so a token for a known pod is reviewed.
  const labels = { 'app.kubernetes.io/component': 'agent-pod' };
  fake.put(`${OWN}/pods`, { metadata: { name: 'p', uid: 'u', labels }, spec: { nodeName: 'node1' } });
  fake.handlers.set('/apis/authentication.k8s.io/v1/tokenreviews', (response) => reply(response, 201, {}));
  await vi.waitFor(() => expect(cluster.inventory().agentPods).toHaveLength(1), { timeout: 15_000 });
  const claims = { namespace: 'whydns', serviceaccount: { name: 'whydns-agent-pod' }, pod: { name: 'p', uid: 'u' } };
  const token = await new SignJWT({ aud: 'whydns', 'kubernetes.io': claims })
    .setProtectedHeader({ alg: 'ES256' })
    .setExpirationTime('1h')
    .sign((await generateKeyPair('ES256')).privateKey);
  const calling = {
    admit: () => cluster.admit(token),
    dialKubelet: () => cluster.dialKubelet('agent', 20_000),
    dialPod: () => cluster.dialPod('agent', 9443, 20_000),
    readHeartbeat: () => cluster.readHeartbeat('node1', 20_000),
    recordEvent: () => cluster.recordEvent({ regarding, type: 'Normal', reason: 'R', note: 'N' }),
    saveReport: () => cluster.saveReport({ a: 'created' }).then(() => cluster.saveReport({ a: 'updated' })),
  };
  // So that a new way to call the API cannot pass untried.
  const passive = ['config', 'credentials', 'inventory', 'savedAtStart', 'services'];
  expect(Object.keys(cluster).sort()).toEqual([...Object.keys(calling), ...passive].sort());
  await Promise.all(Object.values(calling).map((call) => call()));

  const grants = grantsOfAccount('whydns-aggregator');
  const calls = () => fake.requests.map(({ method, url }) => accessOf(method, url));
  const lists = () => calls().filter(({ verb }) => verb === 'list');
  await vi.waitFor(() => expect(fake.watchers.size).toBe(lists().length), { timeout: 15_000 });
  expect(compare(grants, calls())).toEqual({ denied: [], spare: [] });
});

test("the on-call Role is exactly the command's calls", async () => {
  const report = { generatedAt: '2026-01-01T00:00:00Z', status: 'healthy', findings: [], notChecked: [] };
  const secret = { data: { 'api-token': btoa('token') } };
  const pod = { metadata: { name: 'aggregator' }, status: { containerStatuses: [{ state: { running: {} } }] } };
  const calls = [];
  let proxyWorks = true;
  // With no handler for upgrades, a port-forward arrives here too, and fails.
  const server = createServer(({ method, url }, response) => {
    // Kubernetes lets every user read this, through its own ClusterRole system:public-info-viewer.
    if (url === '/version') return response.end('{}');
    const call = accessOf(method, new URL(url, 'http://api'));
    calls.push(call);
    const proxied = proxyWorks && { ...report, agents: { expected: 2, reporting: 2 } };
    const body = { pods: { items: [pod] }, secrets: secret, 'services/proxy': proxied }[call.resource];
    response.writeHead(body ? 200 : 503).end(JSON.stringify(body || {}));
  });
  const { port } = await tcpServer((socket) => server.emit('connection', socket));
  const flags = ['--kubeconfig', devNull, `--server=http://127.0.0.1:${port}`, '--token', 'user'];
  await whydns(...flags, 'sweep');
  proxyWorks = false;
  await whydns(...flags, 'status');

  // Over SPDY, which kubectl may use, the same port-forward is a create.
  const forwards = calls.filter(({ resource }) => resource === 'pods/portforward');
  calls.push(...forwards.map((call) => ({ ...call, verb: 'create' })));
  expect(compare(grantsOfRole('whydns-on-call', 'whydns'), calls)).toEqual({ denied: [], spare: [] });
});

test('agents may call nothing', () => {
  expect(grantsOfAccount('whydns-agent-pod')).toEqual([]);
  expect(grantsOfAccount('whydns-agent-host').map(describeAccess)).toEqual([
    'use securitycontextconstraints.security.openshift.io hostnetwork-v2 in whydns',
  ]);
});
