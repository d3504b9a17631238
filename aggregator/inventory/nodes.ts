import type { V1Node } from '@kubernetes/client-node';
import type { NodeInfo } from '../../core/cluster/inventory.ts';
import { carriageOf } from './network/node-marks.ts';
import { canonical, ipAddresses, nameOf, timeOf, type Wire } from './objects/wire.ts';

const DEFAULT_KUBELET_PORT = 10250;

const LEAVING_TAINTS = new Set([
  'ToBeDeletedByClusterAutoscaler',
  'karpenter.sh/disrupted',
  'karpenter.sh/disruption',
  'cloud.google.com/impending-node-termination',
  'node.cloudprovider.kubernetes.io/shutdown',
  'node.kubernetes.io/out-of-service',
]);

const UNSUPPORTED = [
  { label: 'kubernetes.io/os', value: 'windows', reason: 'a Windows node' },
  { label: 'eks.amazonaws.com/compute-type', value: 'fargate', reason: 'a Fargate node' },
  { label: 'type', value: 'virtual-kubelet', reason: 'a virtual-kubelet node' },
];

// Where other nodes send this node's pod traffic. Flannel comes first, since with Canal it carries the traffic.
const TUNNEL_ANNOTATIONS = [
  'flannel.alpha.coreos.com/public-ip',
  'flannel.alpha.coreos.com/public-ipv6',
  'projectcalico.org/IPv4Address',
  'projectcalico.org/IPv6Address',
];

function tunnelOf(annotations: Record<string, string> = {}): NodeInfo['tunnel'] {
  return TUNNEL_ANNOTATIONS.flatMap((annotation) =>
    // Calico adds the length of the network's prefix.
    ipAddresses([annotations[annotation]?.split('/')[0]]).map((address) => ({ address, annotation })),
  )[0];
}

function tunnelMacsOf(annotations: Record<string, string> = {}): NodeInfo['tunnelMacs'] {
  const macIn = (key: string): string | undefined =>
    /"VtepMAC":\s*"([0-9a-f:]{17})"/i.exec(annotations[`flannel.alpha.coreos.com/${key}`] ?? '')?.[1]?.toLowerCase();
  const macs = { IPv4: macIn('backend-data'), IPv6: macIn('backend-v6-data') };
  return macs.IPv4 || macs.IPv6 ? macs : undefined;
}

export function slimNode(node: Wire<V1Node>, previous?: NodeInfo): NodeInfo {
  const { metadata, spec, status } = node;
  const labels = metadata?.labels ?? {};
  const condition = status?.conditions?.find((it) => it.type === 'Ready');
  const ready = condition?.status === 'True';
  const becameReadyAt = ready ? timeOf(condition.lastTransitionTime) : (previous?.readySince ?? 0);
  return {
    name: nameOf(node),
    labels,
    addresses: (status?.addresses ?? []).map(({ type, address }) => ({ type, address: canonical(address) })),
    podCidrs: spec?.podCIDRs ?? (spec?.podCIDR ? [spec.podCIDR] : []),
    kubeletPort: status?.daemonEndpoints?.kubeletEndpoint?.Port || DEFAULT_KUBELET_PORT,
    ready,
    readySince: Math.max(timeOf(metadata?.creationTimestamp), becameReadyAt),
    leaving:
      Boolean(metadata?.deletionTimestamp) ||
      (spec?.taints ?? []).some((taint) => LEAVING_TAINTS.has(taint.key)) ||
      (condition?.message ?? '').includes('node is shutting down'),
    bootId: status?.nodeInfo?.bootID || undefined,
    unsupported: UNSUPPORTED.find(({ label, value }) => labels[label] === value)?.reason,
    tunnel: tunnelOf(metadata?.annotations),
    carriage: carriageOf(node),
    tunnelMacs: tunnelMacsOf(metadata?.annotations),
  };
}

/** Nodes that are left out stay in the inventory, since their pod ranges and DNS replicas still matter. */
export function slimNodeAmong(onlyNodes: string[] | undefined): typeof slimNode {
  if (!onlyNodes) return slimNode;
  return (node, previous) => {
    const info = slimNode(node, previous);
    return onlyNodes.includes(info.name) ? info : { ...info, unsupported: 'a node that the selector leaves out' };
  };
}
