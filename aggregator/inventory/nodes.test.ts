import { expect, test } from 'vitest';
import { slimNode } from './nodes.ts';

const [JOINED, READY, LATER] = ['2026-01-01T00:00:00Z', '2026-01-02T00:00:00Z', '2026-01-03T00:00:00Z'];
const node = ({ metadata, spec, ready } = {}) => ({
  metadata: { name: 'n', creationTimestamp: JOINED, ...metadata },
  spec,
  status: {
    addresses: [
      { type: 'Hostname', address: 'Node.Corp.' },
      { type: 'InternalIP', address: 'FD00:0:0::01' },
    ],
    daemonEndpoints: { kubeletEndpoint: { Port: 10251 } },
    conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: READY, ...ready }],
  },
});

test('spells addresses one way, ignores heartbeats, and remembers when the node became Ready', () => {
  const slim = slimNode(node());
  expect(slim.addresses.map((it) => it.address)).toEqual(['node.corp', 'fd00::1']);
  expect(slim).toMatchObject({ kubeletPort: 10251, ready: true, readySince: Date.parse(READY), leaving: false });
  expect(slimNode(node({ ready: { lastHeartbeatTime: LATER } }))).toEqual(slim);
  const down = node({ ready: { status: 'Unknown', lastTransitionTime: LATER } });
  expect(slimNode(down, slim)).toMatchObject({ ready: false, readySince: Date.parse(READY) });
  expect(slimNode(down).readySince).toBe(Date.parse(JOINED));
});

test.each([
  [{ spec: { unschedulable: true, taints: [{ key: 'node.kubernetes.io/unschedulable' }] } }, { leaving: false }],
  [{ spec: { taints: [{ key: 'ToBeDeletedByClusterAutoscaler' }] } }, { leaving: true }],
  [{ metadata: { deletionTimestamp: LATER } }, { leaving: true }],
  [{ ready: { status: 'False', message: 'node is shutting down' } }, { leaving: true }],
  [{ metadata: { labels: { 'kubernetes.io/os': 'windows' } } }, { unsupported: 'a Windows node' }],
  [{ metadata: { labels: { 'eks.amazonaws.com/compute-type': 'fargate' } } }, { unsupported: 'a Fargate node' }],
])('%j gives %j', (change, expected) => {
  expect(slimNode(node(change))).toMatchObject(expected);
});

test.each([
  ['flannel.alpha.coreos.com/public-ip', '10.0.2.15', '10.0.2.15'],
  ['projectcalico.org/IPv4Address', '172.17.0.1/16', '172.17.0.1'],
  ['projectcalico.org/IPv6Address', 'FD00:0::1/64', 'fd00::1'],
  ['projectcalico.org/IPv4Address', 'no address', undefined],
  ['projectcalico.org/IPv4IPIPTunnelAddr', '10.244.1.0', undefined],
])("reads the tunnel's address from %s: %s", (annotation, value, address) => {
  const { tunnel } = slimNode({ metadata: { name: 'node', annotations: { [annotation]: value } } });
  expect(tunnel).toEqual(address && { address, annotation });
});

test.each([
  ['{"VNI":1,"VtepMAC":"E6:7c:02:8e:e8:7e"}', 'e6:7c:02:8e:e8:7e'],
  ['null', undefined],
])("reads the MAC address in flannel's %s", (data, mac) => {
  const annotations = { 'flannel.alpha.coreos.com/backend-data': data };
  expect(slimNode(node({ metadata: { annotations } })).tunnelMacs?.IPv4).toBe(mac);
});
