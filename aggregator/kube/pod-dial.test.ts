import { expect, test } from 'vitest';
import { reply, startFakeApi } from './fake-api-server.ts';
import { dialPod } from './pod-dial.ts';

const PROXY = '/api/v1/namespaces/ns/pods/https:p:9443/proxy/';
const proxied = (error) => `error trying to reach service: ${error}`;

test.each([
  ['open', 503, proxied('dial tcp 10.244.2.5:9443: connect: connection refused')],
  ['open', 500, proxied('dial tcp [fd00::5]:9443: connect: connection refused')],
  ['open', 503, proxied('tls: first record does not look like a TLS handshake')],
  ['unreachable', 503, proxied('dial tcp 10.244.2.5:9443: connect: no route to host')],
  ['unreachable', 503, proxied('dial tcp 10.244.2.5:9443: i/o timeout')],
  ['unreachable', 503, proxied('No agent available')],
  ['inconclusive', 503, proxied('dial unix /run/konnectivity.socket: connect: connection refused')],
  ['inconclusive', 503, proxied('proxy error from 127.0.0.1:6443 while dialing 10.42.0.5:9443, code 502')],
  ['inconclusive', 403, 'pods "https:p:9443" is forbidden: User "u" cannot get resource "pods/proxy"'],
  ['unknown', 400, 'address not allowed'],
  ['unknown', 404, 'pods "p" not found'],
  ['unknown', 429, 'Too many requests'],
  ['unknown', 500, 'etcdserver: request timed out'],
])('%s for %i %s', async (outcome, code, message) => {
  const fake = await startFakeApi();
  fake.handlers.set(PROXY, (response) => reply(response, code, { message }));
  expect(await dialPod(fake.context.api, 'ns', 'p', 9443, 10_000)).toMatchObject({ outcome });
});

test('silence counts only while the API server answers other calls', async () => {
  const [answering, hung] = [await startFakeApi(), await startFakeApi()];
  answering.handlers.set(PROXY, () => {});
  hung.handlers.set(PROXY, () => {}).set('/api/v1/namespaces/ns/services/whydns', () => {});
  const dials = await Promise.all([answering, hung].map((it) => dialPod(it.context.api, 'ns', 'p', 9443, 1200)));
  expect(dials.map((it) => it.outcome)).toEqual(['silent', 'unknown']);
});
