// What a network plugin leaves on a Node. This needs no right in the plugin's namespace, and k3s has nothing else.
import type { V1Node } from '@kubernetes/client-node';
import type { Carriage, Plugin } from '../../../core/cluster/network-facts.ts';
import type { Wire } from '../objects/wire.ts';
import { settingWord } from './settings.ts';

const CALICO_BACKENDS = {
  IPv4WireguardInterfaceAddr: 'wireguard',
  IPv4VXLANTunnelAddr: 'vxlan',
  IPv6VXLANTunnelAddr: 'vxlan',
  IPv4IPIPTunnelAddr: 'ipip',
};

const BY_CONDITION = new Map<string | undefined, Plugin>([
  ['CiliumIsUp', 'Cilium'],
  ['CalicoIsUp', 'Calico'],
  ['FlannelIsUp', 'flannel'],
  ['WeaveIsUp', 'Weave Net'],
]);

export function carriageOf({ metadata, status }: Wire<V1Node>): Carriage | undefined {
  const annotations = metadata?.annotations ?? {};
  const has = (prefix: string): boolean => Object.keys(annotations).some((key) => key.startsWith(prefix));
  if (has('flannel.alpha.coreos.com/')) {
    return { plugin: 'flannel', backend: settingWord(annotations['flannel.alpha.coreos.com/backend-type']) };
  }
  if (has('projectcalico.org/IPv')) {
    const backend = Object.entries(CALICO_BACKENDS).find(([key]) => annotations[`projectcalico.org/${key}`])?.[1];
    return { plugin: 'Calico', backend };
  }
  if (has('k8s.ovn.org/')) return { plugin: 'OVN-Kubernetes' };
  const plugin = BY_CONDITION.get(status?.conditions?.find(({ type }) => type === 'NetworkUnavailable')?.reason);
  return plugin && { plugin };
}
