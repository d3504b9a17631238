import type { V1ConfigMap, V1Pod } from '@kubernetes/client-node';
import type { DnsPod } from '../../core/cluster/inventory.ts';
import { type NetworkPodRecord, networkPodOf } from './network/workloads.ts';
import { nameOf, type Wire, writtenAt } from './objects/wire.ts';
import { slimPod } from './pods.ts';
import { type ServiceRecord, servesDns } from './services.ts';

/** A longer one is left out, since a part of it would mislead. */
const MAX_COREFILE_LENGTH = 256 << 10;

/** Any pod in the namespace of cluster DNS. Only the Services tell which of them serve it. */
export interface DnsCandidate {
  pod: DnsPod;
  configMaps: string[];
  /** Set for a pod of the network plugin or of kube-proxy. */
  network?: NetworkPodRecord;
}

export interface Corefile {
  configMap: string;
  text: string;
  changedAt?: number;
}

export function slimDnsCandidate(pod: Wire<V1Pod>): DnsCandidate | undefined {
  // An evicted pod lingers long after its replacement runs.
  if (pod.status?.phase === 'Failed' || pod.status?.phase === 'Succeeded') return undefined;
  const sources = (pod.spec?.volumes ?? []).flatMap((volume) => [volume, ...(volume.projected?.sources ?? [])]);
  const info = slimPod(pod);
  return {
    network: networkPodOf(pod, info),
    pod: { ...info, labels: pod.metadata?.labels ?? {} },
    configMaps: sources.flatMap((source) => source.configMap?.name ?? []),
  };
}

export function slimCorefile(configMap: Wire<V1ConfigMap>): Corefile | undefined {
  const text = configMap.data?.Corefile;
  if (!text || text.length > MAX_COREFILE_LENGTH) return undefined;
  return { configMap: nameOf(configMap), text, changedAt: writtenAt(configMap.metadata) || undefined };
}

export function joinDnsPods(candidates: DnsCandidate[], corefiles: Corefile[], services: ServiceRecord[]): DnsPod[] {
  const selecting = services.map((it) => it.spec).filter((it) => servesDns(it) && Object.keys(it.selector).length > 0);
  return candidates
    .filter(({ pod }) =>
      selecting.some(
        ({ namespace, selector }) =>
          namespace === pod.namespace && Object.entries(selector).every(([key, value]) => pod.labels[key] === value),
      ),
    )
    .map(({ pod, configMaps }) => {
      const mounted = corefiles.find((it) => configMaps.includes(it.configMap));
      return { ...pod, corefile: mounted?.text, corefileIn: mounted?.configMap, corefileChangedAt: mounted?.changedAt };
    });
}
