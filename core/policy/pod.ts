// What policies and meshes make of a pod's object.
import { distinct } from '../basics/collections.ts';
import type { PodFacts } from './facts.ts';
import type { Mesh } from './rules.ts';

interface Container {
  name?: string;
  ports?: PodFacts['containerPorts'];
}

interface PodObject {
  metadata?: { name?: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  spec?: { nodeName?: string; hostNetwork?: boolean; containers?: Container[]; initContainers?: Container[] };
  status?: { podIPs?: { ip: string }[] };
}

const SIDECARS = new Map<string | undefined, Mesh>([
  ['istio-proxy', 'Istio sidecar'],
  ['linkerd-proxy', 'Linkerd sidecar'],
  ['consul-dataplane', 'Consul sidecar'],
  ['kuma-sidecar', 'Kuma sidecar'],
]);

export function podFacts({ metadata, spec, status }: PodObject): PodFacts {
  const containers = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];
  const isAmbient = metadata?.annotations?.['ambient.istio.io/redirection'] === 'enabled';
  return {
    name: metadata?.name ?? '',
    labels: metadata?.labels ?? {},
    node: spec?.nodeName,
    addresses: status?.podIPs?.map(({ ip }) => ip) ?? [],
    hostNetwork: spec?.hostNetwork ?? false,
    containerPorts: containers.flatMap(({ ports = [] }) => ports),
    mesh: isAmbient ? 'Istio ambient mode' : distinct(containers.map(({ name }) => SIDECARS.get(name)))[0],
  };
}
