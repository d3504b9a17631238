import { expect, test } from 'vitest';
import { noEndpoints } from './no-endpoints.ts';

const PORT = { name: 'web', port: 80, protocol: 'TCP', targetPort: 'http' };
const endpoint = (change = {}) => ({
  address: '10.244.1.2',
  ready: true,
  node: 'n1',
  pod: 'orders-a',
  ports: [{ name: 'web', port: 8080, protocol: 'TCP' }],
  ...change,
});
const pod = (name, labels, status = { conditions: [{ type: 'Ready', status: 'True' }] }) => ({
  metadata: { name, labels },
  spec: { containers: [{ name: 'app', ports: [{ name: 'api', containerPort: 8080 }] }] },
  status,
});
const LABELS = { app: 'orders', tier: 'api' };
const CRASHING = {
  containerStatuses: [
    {
      name: 'app',
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated: { reason: 'OOMKilled', exitCode: 137 } },
    },
  ],
};
const UNSCHEDULED = { conditions: [{ type: 'PodScheduled', status: 'False', message: 'Insufficient cpu' }] };

function told(change, question = {}) {
  const base = { namespace: 'shop', name: 'orders', clusterIps: ['10.96.0.5'], selector: LABELS, ports: [PORT] };
  const statement = noEndpoints({ service: { ...base, endpoints: [], ...change }, ...question });
  return statement && [statement.summary, ...statement.evidence, statement.fix].join(' ');
}

test.each([
  ['a ready pod', { endpoints: [endpoint(), endpoint({ ready: false })] }, {}],
  ['a pod that serves while it ends', { endpoints: [endpoint({ ready: false, terminating: 'serving' })] }, {}],
  ['a local pod', { internalTrafficPolicy: 'Local', endpoints: [endpoint()] }, { node: 'n1' }],
  ['a local policy and no caller', { internalTrafficPolicy: 'Local', endpoints: [endpoint()] }, {}],
  ['no proxy in its way', { clusterIps: [], internalTrafficPolicy: 'Local', endpoints: [endpoint()] }, { node: 'n2' }],
  ['an externalName', { clusterIps: [], externalName: 'example.com' }, {}],
])('a Service with %s is fine', (_, change, question) => {
  expect(told(change, question)).toBeUndefined();
});

test.each([
  [/no running pod matches its selector app=orders,tier=api/, {}, {}],
  [/has no running pod/, {}, { pods: [pod('job', {}, { phase: 'Succeeded' })] }],
  [
    /nearest, b, has tier=web, not tier=api/,
    {},
    { pods: [pod('a', { app: 'x' }), pod('b', { ...LABELS, tier: 'web' })] },
  ],
  [/has k8s-app=orders, not app=orders/, {}, { pods: [pod('a', { 'k8s-app': 'orders', tier: 'api' })] }],
  [
    /selector app=orders\. of the 1 pod.*scaled to zero/,
    { selector: { app: 'orders' } },
    { pods: [pod('a', { app: 'x' })] },
  ],
  [/not scheduled: Insufficient cpu/, {}, { pods: [pod('a', LABELS, UNSCHEDULED)] }],
  [/none is Ready\. not Ready: orders-a/, { endpoints: [endpoint({ ready: false })] }, {}],
  [/CrashLoopBackOff, and last ended with OOMKilled/, {}, { pods: [pod('a', LABELS, CRASHING)] }],
  [/TCP port named "http"/, { endpoints: [endpoint({ ports: [] })] }, {}],
  [/named "http".*api \(TCP 8080\)/, { endpoints: [endpoint({ ports: [] })] }, { pods: [pod('a', LABELS)] }],
  [
    /Local and no ready pod on n2.*run on n1/,
    { internalTrafficPolicy: 'Local', endpoints: [endpoint()] },
    { node: 'n2' },
  ],
  [/no selector, and its EndpointSlices list no address/, { selector: {} }, { pods: [pod('a', LABELS)] }],
  [/no selector.*port named "web"/, { selector: {}, endpoints: [endpoint({ ports: [] })] }, {}],
])('says %s', (wording, change, question) => {
  expect(told(change, question)).toMatch(wording);
});
