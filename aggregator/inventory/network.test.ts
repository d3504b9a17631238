// From API objects to the words that a user reads.
import { expect, test } from 'vitest';
import { pluginState, proxyName, tunnelAdvice } from '../../core/reasoning/network-advice.ts';
import { networkLine } from '../../core/report/network-line.ts';
import { profileOf } from '../../core/topology/network.ts';
import { slimDnsCandidate } from './dns-pods.ts';
import { slimNetworkSetting } from './network/settings.ts';
import { joinWorkloads, slimDaemonSet } from './network/workloads.ts';
import { slimNode } from './nodes.ts';

const daemonSet = (name, namespace = 'kube-system', desired = 1) => ({
  metadata: { name, namespace },
  spec: { selector: { matchLabels: { app: name } }, template: {} },
  status: { desiredNumberScheduled: desired, numberReady: desired },
});

function cluster({ annotations = {}, sets = [], maps = {}, pods = [] }) {
  const addresses = [{ type: 'InternalIP', address: '192.0.2.2' }];
  const workloads = sets.flatMap((each) => slimDaemonSet(each, []) ?? []);
  return {
    nodes: [slimNode({ metadata: { name: 'node2', annotations }, status: { addresses } })],
    network: {
      workloads: joinWorkloads(
        workloads,
        pods.flatMap((pod) => slimDnsCandidate(pod).network ?? []),
        ['kube-system'],
      ),
      settings: Object.entries(maps).flatMap(([name, data]) => slimNetworkSetting({ metadata: { name }, data }) ?? []),
    },
  };
}

const FLANNEL = { 'flannel.alpha.coreos.com/backend-type': 'vxlan' };
const CALICO = { 'projectcalico.org/IPv4Address': '192.0.2.2/24' };
const cilium = (data) => ({ sets: [daemonSet('cilium')], maps: { 'cilium-config': data } });

test.each([
  ['unknown. Service proxy: unknown', {}],
  ['unknown.', { sets: [daemonSet('cilium', 'shop'), daemonSet('calico-node', 'kube-system', 0)] }],
  ['flannel, VXLAN on UDP 8472', { annotations: FLANNEL }],
  ['flannel, no tunnel', { annotations: { 'flannel.alpha.coreos.com/backend-type': 'host-gw' } }],
  [
    'flannel, VXLAN on UDP 4789',
    { annotations: FLANNEL, maps: { 'kube-flannel-cfg': { 'net-conf.json': '{"Backend":{"Port":4789}}' } } },
  ],
  ['flannel, VXLAN on UDP 8472', { annotations: FLANNEL, maps: { 'kube-flannel-cfg': { 'net-conf.json': '{' } } }],
  ['Canal, VXLAN on UDP 8472', { annotations: { ...FLANNEL, ...CALICO }, sets: [daemonSet('canal')] }],
  ['Calico, tunnel unknown', { annotations: CALICO }],
  [
    'Calico, IP-in-IP on IP protocol 4',
    { annotations: { ...CALICO, 'projectcalico.org/IPv4IPIPTunnelAddr': '10.0.0.1' } },
  ],
  ['Calico, VXLAN on UDP 4789', { annotations: { 'projectcalico.org/IPv4VXLANTunnelAddr': '10.0.0.1' } }],
  [
    'Amazon VPC CNI, no tunnel',
    { annotations: CALICO, sets: [daemonSet('aws-node'), daemonSet('calico-node', 'calico-system')] },
  ],
  ['Cilium, VXLAN on UDP 8472', { ...cilium({}), annotations: { 'flannel.alpha.coreos.com/backend-type': 'host-gw' } }],
  ['Cilium, Geneve on UDP 6081', cilium({ 'tunnel-protocol': 'geneve' })],
  ['Cilium, no tunnel. Service proxy: Cilium', cilium({ 'routing-mode': 'native', 'kube-proxy-replacement': 'true' })],
  [
    'Antrea, Geneve on UDP 6081',
    { sets: [daemonSet('antrea-agent')], maps: { 'antrea-config': { 'antrea-agent.conf': 'tunnelPort: 0' } } },
  ],
  ['OVN-Kubernetes, Geneve on UDP 6081', { sets: [daemonSet('ovnkube-node', 'openshift-ovn-kubernetes')] }],
  ['Weave Net, mesh on TCP 6783', { sets: [daemonSet('weave-net')] }],
  [
    'kindnet, no tunnel. Service proxy: kube-proxy in ipvs mode',
    { sets: [daemonSet('kindnet'), daemonSet('kube-proxy')], maps: { 'kube-proxy': { 'config.conf': 'mode: ipvs' } } },
  ],
])('%s (%#)', (words, objects) => {
  expect(networkLine(profileOf(cluster(objects)))).toContain(`Network plugin: ${words}`);
});

test("the advice names the port, the node's address, and the pod there with its state", () => {
  const pod = {
    metadata: {
      name: 'f-x',
      namespace: 'kube-system',
      ownerReferences: [{ kind: 'DaemonSet', name: 'kube-flannel-ds' }],
    },
    spec: { nodeName: 'node2' },
    status: { containerStatuses: [{ restartCount: 4, state: { waiting: { reason: 'CrashLoopBackOff' } } }] },
  };
  const inventory = cluster({ annotations: FLANNEL, sets: [daemonSet('kube-flannel-ds')], pods: [pod] });
  expect(tunnelAdvice(inventory, ['node2'], 'node2')).toContain(
    "flannel's VXLAN needs UDP 8472 into node2 (192.0.2.2)",
  );
  expect(pluginState(inventory, ['node2', 'node3'])).toBe(
    "flannel's pod on node2, kube-system/f-x, is not Ready (CrashLoopBackOff) and has restarted 4 times. flannel has no pod on node3.",
  );
});

test('what is unknown is said to be', () => {
  expect(pluginState(cluster({}), ['node2'])).toBe('whydns does not recognise the network plugin.');
  expect(proxyName(cluster({}))).toContain('or of what replaces it');
});
