import { expect, test, vi } from 'vitest';
import { NOT_INSTALLED } from '../inventory/objects/collection.ts';
import { createStore } from '../inventory/store.ts';
import { reply, startFakeApi } from './fake-api-server.ts';
import { watchSources } from './sources.ts';

// Every wait between attempts is a twentieth as long.
vi.mock('./retry.ts', async (original) => {
  const retry = await original();
  return { ...retry, pause: (ms, signal) => retry.pause(ms / 20, signal) };
});

const INGRESSES = '/apis/networking.k8s.io/v1/ingresses';
const CHALLENGES = '/apis/acme.cert-manager.io/v1/challenges';
const until = (check) => vi.waitFor(check, { timeout: 15_000, interval: 10 });

test('a denied type is a gap, and a missing one is none and is picked up once installed', async () => {
  const fake = await startFakeApi();
  fake.handlers.set(CHALLENGES, (response) => reply(response, 404, {}));
  fake.handlers.set('/apis/route.openshift.io/v1/routes', (response) => reply(response, 403, { message: 'no' }));
  fake.put(INGRESSES, { metadata: { name: 'odd' }, spec: { rules: 7 } });
  fake.put(INGRESSES, { metadata: { name: 'web' }, spec: { rules: [{ host: 'a.test' }] } });
  const sources = watchSources('ns', 'kube-system', fake.context);
  const inventory = createStore(sources, { namespace: 'ns', aggregatorNode: 'n' });
  await until(() => expect(sources.challenges.state().gap).toBe(NOT_INSTALLED));
  const gaps = [{ resource: 'OpenShift routes', reason: 'no' }];
  await until(() =>
    expect(inventory()).toMatchObject({ loaded: true, staleSince: undefined, gaps, hosts: [{ name: 'a.test' }] }),
  );

  fake.put(CHALLENGES, { metadata: { name: 'c' }, spec: { type: 'HTTP-01', dnsName: 'a.test', token: 't' } });
  fake.handlers.delete(CHALLENGES);
  await until(() => expect(inventory().hosts).toMatchObject([{ acme: { challenge: { token: 't' } } }]));
}, 30_000);
