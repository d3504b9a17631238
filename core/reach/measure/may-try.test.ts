import { expect, test } from 'vitest';
import { reachProbe } from '../../kinds/reach.ts';
import { whyNotTried } from './may-try.ts';

const member = (node, network, probeLevel) => [
  `${node}/${network}`,
  { node, network, reporting: true, state: { facts: { probeLevel } } },
];
const situation = {
  topology: {
    members: new Map([member('n1', 'pod', 3), member('n1', 'host', 3), member('n2', 'pod', 2)]),
  },
  inventory: {
    nodes: [{ addresses: [{ address: '192.168.0.1' }], podCidrs: ['10.244.1.0/24'] }],
    services: [{ clusterIps: ['10.96.0.7'] }],
  },
};

test.each([
  ['n1', 'pod', '203.0.113.9', 'https://a.test/', undefined],
  ['n1', 'host', '10.244.1.5', undefined, undefined],
  ['n1', 'host', '10.96.0.7', undefined, undefined],
  ['n1', 'host', '192.168.0.1', undefined, undefined],
  ['n1', 'host', '172.20.0.4', undefined, undefined],
  ['n1', 'host', '172.20.0.5', undefined, 'only the addresses of pods'],
  ['n1', 'host', '10.244.1.5', 'http://a.test/', 'no TLS or HTTP'],
  ['n1', 'host', '169.254.169.254', undefined, 'never tries'],
  ['n1', 'pod', '::ffff:127.0.0.1', undefined, 'never tries'],
  ['n2', 'pod', '10.244.1.5', undefined, 'too old'],
  ['n2', 'host', '10.244.1.5', undefined, 'does not report'],
])('from %s %s to %s %s: %s', (node, network, address, url, expected) => {
  const probe = reachProbe({ node, network }, { address, port: 80, transport: 'tcp', url });
  const why = whyNotTried(probe, situation, ['172.20.0.4', '169.254.169.254']);
  expect(why).toEqual(expected && expect.stringContaining(expected));
});
