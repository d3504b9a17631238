import { expect, test } from 'vitest';
import { createServicePortJoin, joinServicePorts } from './service-ports.ts';
import { slimService, slimSlice } from './services.ts';
import { joinWebhooks } from './webhook-join.ts';
import { slimApiService, slimWebhooks } from './webhooks.ts';

const NODES = [1, 2].map((index) => ({
  name: `n${index}`,
  addresses: [{ type: 'InternalIP', address: `192.0.2.${index}` }],
  podCidrs: [`10.244.${index}.0/24`],
}));
const service = (name, spec = {}) =>
  slimService({
    metadata: { namespace: 'shop', name },
    spec: {
      ports: [
        { name: 'metrics', port: 80 },
        { name: 'https', port: 443 },
      ],
      ...spec,
    },
  });
const PORTS = [
  { name: 'metrics', port: 8080 },
  { name: 'https', port: 9443 },
  { name: 'log', port: 514, protocol: 'UDP' },
];
const slice = (name, address, { namespace = 'shop', ready = true, ...rest } = {}) =>
  slimSlice({
    metadata: { namespace, labels: { 'kubernetes.io/service-name': name } },
    ports: PORTS,
    endpoints: [
      { addresses: [address], conditions: { ready }, nodeName: 'n2', targetRef: { kind: 'Pod', name }, ...rest },
    ],
  });

const SERVICES = [
  service('hook', { clusterIPs: ['10.96.0.7'] }),
  service('on-host'),
  service('down'),
  service('alias', { type: 'ExternalName', externalName: 'hook.example.com' }),
];
const SLICES = [
  slice('hook', '172.20.0.5'),
  slice('on-host', '192.0.2.2'),
  slice('down', '10.244.2.6', { ready: false }),
];

function joined(clientConfig, rules = [{}]) {
  const configuration = { metadata: { name: 'c' }, webhooks: [{ name: 'w', clientConfig, rules }] };
  return joinWebhooks(slimWebhooks('MutatingWebhookConfiguration')(configuration), SERVICES, SLICES, NODES);
}

const named = (name, port) => ({ service: { namespace: 'shop', name, port } });

test.each([
  [named('hook'), [{ node: 'n2', port: 9443 }]],
  [named('hook', 80), [{ node: 'n2', port: 8080 }]],
  [named('hook', 81), 'none-ready'],
  [named('down'), 'none-ready'],
  [named('missing'), 'none-ready'],
  [named('on-host'), 'host-network'],
  [named('alias'), 'outside'],
  [{ url: 'https://10.244.1.9:8443/' }, [{ node: 'n1', port: 8443 }]],
  [{ url: 'https://172.20.0.5:8443/' }, [{ node: 'n2', port: 8443 }]],
  [{ url: 'https://10.96.0.7/' }, [{ node: 'n2', port: 9443 }]],
  [{ url: 'https://hook.shop.svc.cluster.local/' }, [{ node: 'n2', port: 9443 }]],
  [{ url: 'https://192.0.2.1:8443/' }, 'host-network'],
  [{ url: 'https://hook.example.com/' }, 'outside'],
  [{ url: 'https://[2001:db8::1]:8443/' }, 'outside'],
])('the webhook %j is served by %j', (clientConfig, backends) => {
  expect(joined(clientConfig)).toMatchObject([{ name: 'w', failurePolicy: 'Fail', backends }]);
});

test("a URL's path is not kept, and a webhook that is never called is left out", () => {
  expect(JSON.stringify(joined({ url: 'https://hook.example.com/secret' }))).not.toContain('secret');
  expect([joined(named('hook'), []), joined({ url: 'no URL' })]).toEqual([[], []]);
});

test('only an APIService with a Service is called', () => {
  const status = { conditions: [{ type: 'Available', status: 'True' }] };
  expect(slimApiService({ metadata: { name: 'v1.apps' }, spec: {}, status })).toBeUndefined();
  expect(slimApiService({ metadata: { name: 'v1.shop' }, spec: named('hook'), status })).toMatchObject([
    { name: 'v1.shop', available: true, callee: { service: 'shop/hook', port: 443 } },
  ]);
});

test("the Services' ports are the TCP ports of other people's pods on the pod network", () => {
  const others = [slice('own', '10.244.2.7', { namespace: 'whydns' }), slice('db', '198.51.100.1', { targetRef: {} })];
  const used = { services: ['shop/hook', 'shop/down'], serviceCount: 2, nodes: ['n2'] };
  expect(joinServicePorts([...SLICES, ...others], NODES, 'whydns')).toEqual([
    { port: 8080, ...used },
    { port: 9443, ...used },
  ]);
});

test('the ports follow each change of a slice or a node as a join from scratch does', () => {
  const join = createServicePortJoin('whydns');
  const endpoint = { address: '10.9.9.9', pod: 'p', node: 'n1', ports: [{ port: 8000, protocol: 'TCP' }] };
  const slices = (change) => [{ service: 'a/b', endpoints: [{ ...endpoint, ...change }] }];
  const nodes = (address) => [{ addresses: [{ address }] }];
  for (const [change, address] of [
    [{}, '192.0.2.1'],
    [{ address: '10.9.9.8' }, '192.0.2.1'],
    [{ node: 'n2' }, '192.0.2.1'],
    [{ node: 'n2', address: '192.0.2.1' }, '192.0.2.1'],
    [{ node: 'n2', address: '192.0.2.1' }, '192.0.2.2'],
    [{ node: 'n2', ports: [{ port: 8001, protocol: 'TCP' }] }, '192.0.2.2'],
  ])
    expect(join(slices(change), nodes(address))).toEqual(joinServicePorts(slices(change), nodes(address), 'whydns'));
});
