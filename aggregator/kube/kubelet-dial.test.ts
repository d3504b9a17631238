import { expect, test } from 'vitest';
import { reply, startFakeApi } from './fake-api-server.ts';
import { dialKubelet } from './kubelet-dial.ts';

const LOG = '/api/v1/namespaces/ns/pods/p/log';
const GET = 'Get "https://node2:10250/containerLogs/ns/p/agent?limitBytes=1"';

test.each([
  ['answered', 200, ''],
  ['answered', 400, 'container "agent" in pod "p" is waiting to start: ContainerCreating'],
  ['failed', 500, `${GET}: dial tcp: lookup node2 on 10.0.0.2:53: no such host`],
  ['failed', 500, `${GET}: tls: failed to verify certificate`],
  ['failed', 404, 'the server could not find the requested resource ( pods/log p)', 'pods/log'],
  ['failed', 401, 'the server has asked for the client to provide credentials ( pods/log p)', 'pods/log'],
  ['unknown', 204, ''],
  ['unknown', 400, 'pod p does not have a host assigned'],
  ['unknown', 401, 'Unauthorized'],
  ['unknown', 403, 'pods "p" is forbidden: User "u" cannot get resource "pods/log"', 'pods'],
  ['unknown', 404, 'pods "p" not found', 'pods'],
  ['unknown', 429, 'Too many requests'],
  ['unknown', 500, 'etcdserver: request timed out'],
])('%s for %i %s', async (outcome, code, message, kind) => {
  const fake = await startFakeApi();
  fake.handlers.set(LOG, (response) => reply(response, code, { message, details: { kind } }));
  const dial = await dialKubelet(fake.context.api, 'ns', 'p', 10_000);
  expect(dial).toMatchObject(outcome === 'failed' ? { outcome, message } : { outcome });
});

test('silence is a timeout only while the API server answers other calls', async () => {
  const [answering, hung, away] = [await startFakeApi(), await startFakeApi(), await startFakeApi()];
  answering.handlers.set(LOG, () => {});
  hung.handlers.set(LOG, () => {}).set('/api/v1/namespaces/ns/services/whydns', () => {});
  away.stop();
  const dials = await Promise.all([answering, hung, away].map((it) => dialKubelet(it.context.api, 'ns', 'p', 1200)));
  expect(dials.map((it) => it.outcome)).toEqual(['timeout', 'unknown', 'unknown']);
});
