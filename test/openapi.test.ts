// Keeps docs/openapi.yaml true: it has every route, and the staged cluster's answers fit it.
import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { createRoutes } from '../aggregator/api/routes.ts';
import { MAX_BODY_BYTES } from '../aggregator/http/server.ts';
import { readReport, waitFor } from '../demo/api.ts';
import { type StagedCluster, startStagedCluster } from '../demo/cluster/staged-cluster.ts';
import { HOST_FAULTS } from '../demo/host-faults.ts';

const read = (name) => readFileSync(new URL(`../docs/${name}`, import.meta.url), 'utf8');
// Clients must allow new fields, but here one that is not described is an error.
const SPEC = parse(read('openapi.yaml'), (_, value) =>
  value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
);
const ROUTES = createRoutes({});
const ajv = new Ajv2020({ strict: false, formats: { 'date-time': /^\d{4}-\d\d-\d\dT[\d:.]+Z$/ } });
const flawsOf = (schema, value) => (ajv.validate({ ...schema, components: SPEC.components }, value) ? [] : ajv.errors);

let cluster: StagedCluster;
const reportWhere = (passes) => waitFor(() => readReport(cluster.url), passes);

/** Checks the answer against the description, and a request that was taken too. */
async function call(method, target, status, { body, headers } = {}) {
  const response = await fetch(cluster.url + target, { method, headers, body: JSON.stringify(body) });
  expect(response.status).toBe(status);
  const { requestBody, responses } = SPEC.paths[target.split('?')[0]][method.toLowerCase()];
  if (body && response.ok) expect(flawsOf(requestBody.content['application/json'].schema, body)).toEqual([]);
  const { content } = SPEC.components.responses[responses[status].$ref?.split('/').at(-1)] ?? responses[status];
  const [type] = response.headers.get('content-type').split(';');
  const answer = type === 'application/json' ? await response.json() : await response.text();
  expect(flawsOf(content[type].schema, answer)).toEqual([]);
  return answer;
}

beforeAll(async () => {
  cluster = await startStagedCluster();
  const config = 'mutes: [{code: host-record-missing, reason: moving, until: 2999-01-01}]';
  await cluster.stage({ ...HOST_FAULTS['record-missing'].change, config });
  await reportWhere(
    ({ status, findings, agents }) =>
      agents.reporting === agents.expected && status === 'healthy' && findings.some(({ muted }) => muted),
  );
});
afterAll(() => cluster.stop());

test('it has exactly the routes that are served, and says which are open', () => {
  const described = Object.entries(SPEC.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { security }]) => [method.toUpperCase(), path, security?.length === 0]),
  );
  expect(described.sort()).toEqual(ROUTES.map(({ method, path, open = false }) => [method, path, open]).sort());
});

test('api.md lists every route', () => {
  expect(ROUTES.filter(({ method, path }) => !read('api.md').includes(`\`${method} ${path}\``))).toEqual([]);
});

test.each(ROUTES.filter(({ method }) => method === 'GET'))('GET $path answers as described', async ({ path }) => {
  await call('GET', path, 200);
});

test.each(ROUTES.filter(({ open }) => !open))('$method $path refuses as described', async ({ method, path }) => {
  await call(method, path, 401, { headers: { origin: 'http://elsewhere.test' } });
});

test.each([
  ['/api/v1/sweeps?evidence=true', 200, { nodes: ['node2'] }],
  ['/api/v1/sweeps', 200, { names: ['absent.example.com'], namespaces: ['default', 'empty'] }],
  ['/api/v1/sweeps', 400, { nodes: ['node9'] }],
  ['/api/v1/sweeps', 200, { complete: true }],
  ['/api/v1/sweeps?evidence=true&trimTo=20000', 200, {}],
  ['/api/v1/sweeps?id=a&wait=false', 200, { complete: true }],
  ['/api/v1/sweeps/stop?id=a', 200, undefined],
  ['/api/v1/sweeps/stop?id=b', 404, undefined],
  ['/api/v1/sweeps?wait=false', 400, { complete: true }],
  ['/api/v1/sweeps', 400, { complete: 'yes' }],
  ['/api/v1/sweeps?evidence=true&trimTo=1MiB', 400, {}],
  ['/api/v1/sweeps', 413, 'x'.repeat(MAX_BODY_BYTES)],
  ['/api/v1/explain', 200, { name: 'kubernetes', dnsConfig: { options: [{ name: 'ndots', value: '2' }] } }],
  ['/api/v1/explain', 400, {}],
  ['/api/v1/reach', 200, { target: 'kubernetes:1', namespace: 'default' }],
  ['/api/v1/reach', 400, { target: 'kubernetes:0' }],
])('POST %s gives %i as described', async (target, status, body) => {
  await call('POST', target, status, { body });
});

test('a cleared finding and a pause are as described', async () => {
  await cluster.heal();
  await reportWhere(({ findings }) => findings.every(({ scope }) => scope !== 'tenant'));
  expect((await call('GET', '/api/v1/history', 200)).findings).not.toEqual([]);
  await cluster.stage({ config: 'paused: true' });
  await reportWhere(({ notChecked }) => notChecked.some(({ check }) => check === 'everything'));
  await call('POST', '/api/v1/sweeps', 409);
});
