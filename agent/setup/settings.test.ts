import { expect, test } from 'vitest';
import { readSettings } from './settings.ts';

const host = { WHYDNS_NETWORK: 'host', WHYDNS_HOST_IPS: '10.0.0.1, fd00::1,10.0.0.1' };

test('fills in defaults', () => {
  expect(readSettings({ ...host, WHYDNS_ECHO_PORT: '' })).toMatchObject({
    hostIps: ['10.0.0.1', 'fd00::1'],
    echoPort: 9853,
    relayPort: 9854,
    healthPort: 9855,
  });
});

test.each([
  ['WHYDNS_NETWORK', undefined],
  ['WHYDNS_NETWORK', 'node'],
  ['WHYDNS_HOST_IPS', ''],
  ['WHYDNS_HOST_IPS', 'node1'],
  ['WHYDNS_ECHO_PORT', '0'],
  ['WHYDNS_RELAY_PORT', 'tcp://10.0.0.1:80'],
  ['WHYDNS_HEALTH_PORT', '9853'],
  ['WHYDNS_LOG_LEVEL', 'loud'],
])('names %s when it is %j', (name, value) => {
  expect(() => readSettings({ ...host, [name]: value })).toThrow(name);
});
