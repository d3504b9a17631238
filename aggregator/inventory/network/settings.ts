// The few settings that tell how pod traffic travels. Nothing else of these ConfigMaps is kept.
import type { V1ConfigMap } from '@kubernetes/client-node';
import { parse } from 'yaml';
import type { NetworkSetting } from '../../../core/cluster/network-facts.ts';
import type { Wire } from '../objects/wire.ts';

type Data = Record<string, string | undefined>;

/** A setting is a short word. Anything else is no value that the product would accept. */
export function settingWord(value: unknown): string | undefined {
  return typeof value === 'string' && /^[\w-]{1,24}$/.test(value) ? value.toLowerCase() : undefined;
}

function portOf(value: unknown): number | undefined {
  const port = Number(value);
  return Number.isInteger(port) && port > 0 && port < 65_536 ? port : undefined;
}

function cilium(data: Data): NetworkSetting {
  // Releases before 1.14 have the one key `tunnel` for both.
  const isRouted = data['routing-mode'] === 'native' || data.tunnel === 'disabled';
  const tunnel = isRouted ? 'none' : (settingWord(data['tunnel-protocol'] ?? data.tunnel) ?? 'vxlan');
  const isEncrypted = data['enable-wireguard'] === 'true';
  return {
    product: 'Cilium',
    backend: isEncrypted ? 'wireguard' : data['enable-ipsec'] === 'true' ? 'ipsec' : tunnel,
    port: isEncrypted ? undefined : portOf(data['tunnel-port']),
    replacesProxy: ['true', 'strict'].includes(data['kube-proxy-replacement'] ?? ''),
  };
}

function antrea(data: Data): NetworkSetting {
  const config = parse(data['antrea-agent.conf'] ?? '') ?? {};
  const encryption = settingWord(config.trafficEncryptionMode);
  if (encryption === 'wireguard')
    return { product: 'Antrea', backend: encryption, port: portOf(config.wireGuard?.port) };
  if (encryption === 'ipsec') return { product: 'Antrea', backend: encryption };
  const isRouted = ['noencap', 'networkpolicyonly'].includes(settingWord(config.trafficEncapMode) ?? '');
  const backend = isRouted ? 'none' : (settingWord(config.tunnelType) ?? 'geneve');
  return { product: 'Antrea', backend, port: portOf(config.tunnelPort) };
}

function flannel(data: Data): NetworkSetting {
  const { Type, Port, ListenPort } = JSON.parse(data['net-conf.json'] ?? '{}').Backend ?? {};
  return { product: 'flannel', backend: settingWord(Type), port: portOf(Port ?? ListenPort) };
}

function kubeProxy(data: Data): NetworkSetting | undefined {
  const text = data['config.conf'] ?? data.config;
  if (text === undefined) return undefined;
  return { product: 'kube-proxy', proxyMode: settingWord(parse(text)?.mode) ?? 'iptables' };
}

const READERS: [RegExp, (data: Data) => NetworkSetting | undefined][] = [
  [/^cilium-config$/, cilium],
  [/^antrea-config(-\w+)?$/, antrea],
  [/^(kube-flannel-cfg|(rke2-)?canal-config)$/, flannel],
  [/^kube-proxy(-config)?$/, kubeProxy],
];

export function slimNetworkSetting({ metadata, data = {} }: Wire<V1ConfigMap>): NetworkSetting | undefined {
  try {
    return READERS.find(([name]) => name.test(metadata?.name ?? ''))?.[1](data);
  } catch {
    // A parser's error quotes the text, which must stay out of the log.
    return undefined;
  }
}
