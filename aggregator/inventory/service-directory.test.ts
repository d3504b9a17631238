import { expect, test } from 'vitest';
import { createServiceDirectory } from './service-directory.ts';
import { slimService, slimSlice } from './services.ts';

const metadata = { namespace: 'shop', name: 'orders', labels: { 'kubernetes.io/service-name': 'orders' } };
const service = slimService({
  metadata,
  spec: {
    type: 'LoadBalancer',
    clusterIP: '10.96.0.5',
    externalTrafficPolicy: 'Local',
    ports: [
      { name: 'web', port: 80, targetPort: 'http', nodePort: 30080 },
      { name: 'admin', port: 81 },
    ],
  },
  status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }, { hostname: 'LB.example.com' }] } },
});
const slice = (namespace, endpoints) =>
  slimSlice({ metadata: { ...metadata, namespace }, addressType: 'IPv4', endpoints });
const directory = createServiceDirectory(
  () => [service],
  () => [
    slice('shop', [{ addresses: ['10.244.2.2'], conditions: { ready: false, serving: true, terminating: true } }]),
    slice('shop', [{ addresses: ['10.244.1.2'], hostname: 'orders-0', conditions: { serving: true } }]),
    slice('other', [{ addresses: ['10.244.9.9'] }]),
  ],
);

test('gives the ports, policies and endpoints of any Service', () => {
  expect(directory.named('shop', 'orders')).toMatchObject({
    type: 'LoadBalancer',
    internalTrafficPolicy: 'Cluster',
    externalTrafficPolicy: 'Local',
    loadBalancer: ['192.0.2.1', 'lb.example.com'],
    ports: [
      { port: 80, targetPort: 'http', nodePort: 30080 },
      { port: 81, targetPort: 81, nodePort: undefined },
    ],
    endpoints: [
      { address: '10.244.1.2', ready: true, hostname: 'orders-0', terminating: undefined },
      { address: '10.244.2.2', ready: false, terminating: 'serving' },
    ],
  });
  expect(directory.named('other', 'orders')).toBeUndefined();
});

test('finds a Service by any of its addresses', () => {
  expect(['10.96.0.5', '192.0.2.1', '10.244.1.2'].map((address) => directory.at(address).length)).toEqual([1, 1, 0]);
});
