import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../core/cluster/settings.ts';
import { readEnvironment } from './environment.ts';

const required = {
  KUBERNETES_SERVICE_HOST: '10.96.0.1',
  WHYDNS_NAMESPACE: 'whydns',
  WHYDNS_NODE_NAME: 'node1',
  WHYDNS_POD_IPS: '10.244.1.5, FD00:0::5',
  WHYDNS_HOST_IPS: '192.0.2.1',
};
const read = (env) => readEnvironment({ ...required, ...env });

test('has defaults, and reads values as people write them', () => {
  expect(read({ WHYDNS_HTTP_PORT: '' })).toMatchObject({
    httpPort: 8080,
    settings: DEFAULT_SETTINGS,
    location: { grpcPort: 9850, relayPort: 9854, podAddresses: ['10.244.1.5', 'fd00::5'] },
  });
  expect(read({ WHYDNS_OUTSIDE_NAME: ' Corp.Test. ' }).settings.outsideName).toBe('corp.test');
  const { settings } = read({ WHYDNS_OUTSIDE_NAME: 'off', WHYDNS_NODE_GRACE_SECONDS: '0' });
  expect(settings).toMatchObject({ outsideName: null, nodeGraceMs: 0 });
});

test.each([
  ['WHYDNS_NAMESPACE', undefined],
  ['WHYDNS_DNS_NAMESPACE', 'a/b'],
  ['WHYDNS_POD_IPS', '10.244.1'],
  ['WHYDNS_GRPC_PORT', '70000'],
  ['WHYDNS_GRPC_PORT', '8080'],
  ['WHYDNS_OUTSIDE_NAME', 'https://example.com'],
  ['WHYDNS_NODE_GRACE_SECONDS', '2m'],
  ['WHYDNS_WEBHOOK_URL_FILE', 'https://hooks.example.com/a'],
  ['WHYDNS_LOG_LEVEL', 'loud'],
  ['WHYDNS_SECRET_NAME', 'whydns/mine'],
  ['WHYDNS_SECRET_NAME', 'whydns-keys'],
])('names %s when it is %s', (name, value) => {
  expect(() => read({ [name]: value })).toThrow(name);
});
