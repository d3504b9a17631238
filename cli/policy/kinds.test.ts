import { expect, test } from 'vitest';
import { ApiError } from '../../core/api/api-error.ts';
import { readOptionalKinds } from './kinds.ts';

const ADMIN = 'policy.networking.k8s.io';
const group = (name, version) => ({ name, versions: [{ groupVersion: `${name}/${version}` }] });
const DISCOVERY = {
  '/apis': { groups: [group('apps', 'v1'), group(ADMIN, 'v1alpha2'), group('cilium.io', 'v2')] },
  [`/apis/${ADMIN}/v1alpha2`]: {
    resources: ['policies/status', 'policies'].map((name) => ({ name, kind: 'ClusterNetworkPolicy' })),
  },
  '/apis/cilium.io/v2': {
    resources: [
      { name: 'policies', kind: 'CiliumNetworkPolicy', namespaced: true },
      { name: 'endpoints', kind: 'CiliumEndpoint', namespaced: true },
    ],
  },
};

function read(answers) {
  const json = async ({ path }) =>
    answers[path.split('?')[0]] ?? Promise.reject(new ApiError(403, { message: 'forbidden' }));
  return readOptionalKinds({ json }, ['shop']);
}

test('a cluster without the kinds needs no right to list them', async () => {
  expect(await read({ '/apis': { groups: [group('apps', 'v1')] } })).toEqual({ admin: [], plugins: [] });
});

test('kinds that exist and cannot be listed are not taken for empty', async () => {
  const { admin, plugins } = await read(DISCOVERY);
  expect(admin).toMatch(/Cannot list.*ClusterNetworkPolicy/);
  expect(plugins).toEqual([{ kind: 'CiliumNetworkPolicy', namespace: 'shop', directions: ['Egress', 'Ingress'] }]);
  expect((await read({})).admin).toMatch(/Cannot find out/);
});

test("a plugin's policy keeps its side, and its selector where that is plain", async () => {
  const specs = ['app', 'k8s:app'].map((key) => ({
    endpointSelector: { matchLabels: { [key]: 'db' } },
    egressDeny: [],
  }));
  const { admin, plugins } = await read({
    ...DISCOVERY,
    [`/apis/${ADMIN}/v1alpha2/policies`]: { items: [{ metadata: { name: 'guard' } }] },
    '/apis/cilium.io/v2/namespaces/shop/policies': { items: [{ metadata: { name: 'db' }, specs }] },
  });
  expect(admin).toHaveLength(1);
  expect(plugins.map(({ directions, selector }) => [directions, selector])).toEqual([
    [['Egress'], specs[0].endpointSelector],
    [['Egress'], undefined],
  ]);
});
