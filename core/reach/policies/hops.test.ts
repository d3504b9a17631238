import { expect, test } from 'vitest';
import { POLICY_HOPS } from './hops.ts';
import { permissionOf } from './permission.ts';

const app = (name) => ({ matchLabels: { app: name } });
const policy = (spec) => ({ metadata: { namespace: 'shop', name: 'limit' }, spec });
const closed = (...ingress) => policy({ podSelector: app('orders'), ingress });
const NO_EGRESS = policy({ podSelector: {}, policyTypes: ['Egress'] });
const FROM_CHECKOUT = { from: [{ podSelector: app('checkout') }] };
const admin = (action, priority = 1, kind = 'AdminNetworkPolicy') => ({
  kind,
  metadata: { name: action },
  spec: { priority, subject: { namespaces: {} }, ingress: [{ action, from: [{ namespaces: {} }] }] },
});
const cilium = (more) => [{ kind: 'CiliumNetworkPolicy', namespace: 'shop', directions: ['Ingress'], ...more }];
const AMBIENT = { 'ambient.istio.io/redirection': 'enabled' };

function judge(
  policies,
  { endings = ['timeout', 'timeout'], way = 'cluster-ip', anyPod, inside, annotations, mesh, ...more } = {},
) {
  const backends = endings.map((ending, index) => ({
    address: `10.244.${index + 2}.5`,
    port: 8080,
    node: `n${index + 2}`,
    pod: `orders-${index}`,
    namespace: 'shop',
    onHost: false,
    direct: { ending },
    control: { ending: 'answered' },
  }));
  const pods = backends.map(({ pod }) => ({ name: pod, labels: { app: 'orders' }, containerPorts: [], mesh }));
  const namespaces = [{ name: 'shop', labels: { known: {}, complete: true }, policies, pods }];
  const path = {
    measurement: {
      target: { host: 'orders', port: 80 },
      protocol: 'TCP',
      caller: { node: 'n1', namespace: 'shop' },
      agent: { node: 'n1', network: 'pod', namespace: 'whydns', addresses: ['10.244.1.2'] },
      destination: { way, service: { namespace: 'shop', selector: { app: 'orders' } }, backendCount: 2 },
      fronts: [],
      crossings: [],
      backends,
    },
    facts: {
      pod: anyPod ? undefined : { metadata: { name: 'checkout-0', labels: { app: 'checkout' }, annotations } },
      inside: inside && { dials: backends.map(({ address, port }) => ({ address, port, ending: inside })) },
      policies: { namespaces, admin: [], plugins: [], ...more },
    },
  };
  const verdicts = POLICY_HOPS.map((hop) => hop(path));
  return {
    states: verdicts.map(({ hop }) => hop.state).join(' '),
    told: JSON.stringify(verdicts),
    ...permissionOf(path, backends[0]),
  };
}

const THROUGH = { endings: ['answered', 'answered'] };

test.each([
  ['no policy', [], {}, 'ok ok', /allowed/],
  ['both denied', [closed()], {}, 'ok broken', /is enforced/],
  ['only the pod denied', [NO_EGRESS], THROUGH, 'broken ok', /no measured connection/],
  ['that, and the pod fails too', [NO_EGRESS], { ...THROUGH, inside: 'timeout' }, 'broken ok', /is enforced/],
  ['that, and the pod gets through', [NO_EGRESS], { ...THROUGH, inside: 'answered' }, 'ok ok', /nothing enforces/],
  ['only the agent denied', [closed(FROM_CHECKOUT)], {}, 'ok ok', /agent is denied/],
  ['unenforced', [closed(), NO_EGRESS], THROUGH, 'ok ok', /nothing enforces/],
  ['enforced on one node only', [closed()], { endings: ['answered', 'timeout'] }, 'ok broken', /1 of its 2/],
  ['a plugin that rejects', [closed()], { endings: ['refused', 'refused'] }, 'ok broken', /is enforced/],
  ['admin policies unenforced', [NO_EGRESS], { ...THROUGH, admin: [admin('Deny')] }, 'broken ok', /nothing enforces/],
  ['an admin Allow', [closed()], { admin: [admin('Allow'), admin('Deny', 2)] }, 'ok ok', /allowed/],
  ['an admin Pass', [closed()], { admin: [admin('Pass'), admin('Allow', 2)] }, 'ok broken', /default deny/],
  ['equal priorities', [], { admin: [admin('Allow'), admin('Deny')] }, 'ok unknown', /equal priority/],
  [
    'an overridden baseline',
    [closed({})],
    { admin: [admin('Deny', 1, 'BaselineAdminNetworkPolicy')] },
    'ok ok',
    /allowed/,
  ],
  ['admin policies unread', [closed()], { admin: 'Forbidden.' }, 'not-checked unknown', /Unless something overrides/],
  ['policies unread', 'Forbidden.', {}, 'not-checked not-checked', /Forbidden/],
  ["a plugin's policy", [closed()], { plugins: cilium({ name: 'open' }) }, 'ok unknown', /shop\/open may allow/],
  [
    'one for other pods',
    [closed()],
    { plugins: cilium({ name: 'open', selector: app('db') }) },
    'ok broken',
    /enforced/,
  ],
  ["a plugin's kind unread", [closed()], { plugins: cilium() }, 'ok broken', /were not judged/],
  ['that, and the agent gets through', [closed()], { ...THROUGH, plugins: cilium() }, 'ok unknown', /got through/],
  ['a sidecar', [], { mesh: 'Linkerd sidecar' }, 'ok ok', /Linkerd.*not judged/],
  [
    'ambient mode',
    [closed({ ports: [{ port: 15008 }] })],
    { mesh: 'Istio ambient mode', annotations: AMBIENT },
    'ok unknown',
    /15008/,
  ],
  ['no pod named, and labels matter', [closed(FROM_CHECKOUT)], { anyPod: true }, 'ok unknown', /--pod/],
  ['no pod named, and none could pass', [closed()], { anyPod: true }, 'ok broken', /a pod in shop/],
  ['a node port', [closed(FROM_CHECKOUT)], { way: 'node-port' }, 'ok unknown', /replace the caller/],
])('%s', (_, policies, options, states, wording) => {
  const result = judge(policies, options);
  expect(result.states).toBe(states);
  expect(result.told).toMatch(wording);
});

test('the other hops learn what really happens to the pod and to the agent', () => {
  expect(judge([closed(FROM_CHECKOUT)])).toMatchObject({ pod: true, agent: false });
  expect(judge([closed()], THROUGH)).toMatchObject({ pod: true, agent: true });
});
