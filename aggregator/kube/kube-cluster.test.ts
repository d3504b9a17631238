import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { expect, test, vi } from 'vitest';
import { reply, startFakeApi } from './fake-api-server.ts';
import { connectCluster } from './kube-cluster.ts';

// Every wait between attempts is a twentieth as long.
vi.mock('./retry.ts', async (original) => {
  const retry = await original();
  return { ...retry, pause: (ms, signal) => retry.pause(ms / 20, signal) };
});

const OWN = '/api/v1/namespaces/ns';
const until = (check) => vi.waitFor(check, { timeout: 15_000, interval: 10 });

function connect(fake) {
  const location = { grpcPort: 9850, relayPort: 9854, podAddresses: ['10.244.1.5'], hostAddresses: ['192.0.2.1'] };
  const place = { namespace: 'ns', dnsNamespace: 'kube-system', nodeName: 'node1', location };
  return connectCluster({ ...fake.context, ...place, api: fake.config });
}

test('stores the directory before it lists, admits an agent, and goes on doing so without the API', async () => {
  const fake = await startFakeApi();
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const keys = [{ ...(await exportJWK(publicKey)), kid: 'k' }];
  fake.handlers.set('/openid/v1/jwks', (response) => reply(response, 200, { keys }));
  const labels = { 'app.kubernetes.io/component': 'agent-host' };
  fake.put(`${OWN}/pods`, { metadata: { name: 'p', uid: 'u', labels }, spec: { nodeName: 'node2' } });
  const claims = { namespace: 'ns', serviceaccount: { name: 'whydns-agent-host' }, pod: { name: 'p', uid: 'u' } };
  const token = await new SignJWT({ 'kubernetes.io': claims, aud: ['whydns'] })
    .setProtectedHeader({ alg: 'ES256', kid: 'k' })
    .setExpirationTime('1h')
    .sign(privateKey);

  const cluster = await connect(fake);
  const stored = fake.requests.findIndex(
    ({ method, url }) => method === 'POST' && url.pathname === `${OWN}/configmaps`,
  );
  expect(stored).toBeGreaterThan(0);
  expect(fake.requests.slice(0, stored).filter(({ url }) => url.searchParams.has('limit'))).toEqual([]);
  await until(() => expect(cluster.inventory().loaded).toBe(true));
  expect(await cluster.admit(token)).toMatchObject({ identity: { node: 'node2', network: 'host' } });

  fake.stop();
  await until(() => expect(cluster.inventory().staleSince).toBeDefined());
  expect(await cluster.admit(token)).toMatchObject({ identity: { node: 'node2' } });
  expect(await cluster.saveReport({ a: '1' })).toBe(false);
  expect(await cluster.readHeartbeat('node2', 5000)).toBeUndefined();
});

test('follows its Service, saves reports under its owner, and reads heartbeats', async () => {
  const fake = await startFakeApi();
  const cluster = await connect(fake);
  expect(cluster.credentials().directory.serviceAddresses).toEqual([]);
  const service = { metadata: { namespace: 'ns', name: 'whydns' }, spec: { clusterIPs: ['10.96.0.7'] } };
  fake.put(`${OWN}/services`, service);
  fake.put('/api/v1/services', service);
  await until(() => expect(cluster.credentials().directory.serviceAddresses).toEqual(['10.96.0.7']));

  expect(await cluster.saveReport({ a: '1', b: '1' })).toBe(true);
  expect(await cluster.saveReport({ b: '2' })).toBe(true);
  expect(await cluster.saveReport({ b: 'x'.repeat(1 << 20) })).toBe(false);
  expect(fake.objects.get(`${OWN}/configmaps/whydns-report`)).toMatchObject({
    metadata: { ownerReferences: [{ kind: 'ServiceAccount', name: 'whydns-aggregator', uid: 'account-uid' }] },
    data: { a: '1', b: '2' },
  });

  const lease = { metadata: { name: 'node2' }, spec: { renewTime: '2026-01-01T00:00:00.000001Z' } };
  fake.put('/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases', lease);
  expect(await cluster.readHeartbeat('node2', 5000)).toBe(lease.spec.renewTime);
});

test('an Event outlasts an absent and then starting API server, and one that is refused blocks no other', async () => {
  const fake = await startFakeApi();
  const cluster = await connect(fake);
  const codes = [503, 403, 201, 403, 201];
  fake.handlers.set('/apis/events.k8s.io/v1/namespaces/default/events', (response) =>
    reply(response, codes.shift(), {}),
  );
  const event = { regarding: { kind: 'Node', name: 'node2' }, type: 'Warning', reason: 'R', note: 'n' };
  await cluster.recordEvent(event);
  expect(codes).toEqual([403, 201]);
  await cluster.recordEvent(event);
  expect(codes).toEqual([201]);
  await cluster.recordEvent(event);
  expect(codes).toEqual([]);
});

test('saves no report once a successor has published its directory', async () => {
  const fake = await startFakeApi();
  const old = await connect(fake);
  expect(await old.saveReport({ a: '1' })).toBe(true);
  const path = `${OWN}/configmaps/whydns-directory`;
  const directory = JSON.parse(fake.objects.get(path).data['directory.json']);
  const successors = { ...directory, podAddresses: ['10.244.2.9'], issuedAtMs: Date.now() + 1 };
  fake.objects.get(path).data = { 'directory.json': JSON.stringify(successors) };
  // A change of its Service makes it look at once.
  fake.put('/api/v1/services', { metadata: { namespace: 'ns', name: 'whydns' }, spec: { clusterIPs: ['10.96.0.7'] } });
  await until(async () => expect(await old.saveReport({ a: '2' })).toBe(false));
});
