// Follows each webhook's Service or URL to the pods that serve it.
import { isIP } from 'node:net';
import { groupBy } from '../../core/basics/collections.ts';
import { isInRange } from '../../core/basics/names.ts';
import type { Endpoint, NodeInfo } from '../../core/cluster/inventory.ts';
import type { Webhook } from '../../core/cluster/ports.ts';
import { nodeAddresses } from './service-ports.ts';
import type { ServiceRecord, SliceRecord } from './services.ts';
import type { Callee, WebhookRecord } from './webhooks.ts';

export const MAX_WEBHOOKS = 500;
const BACKENDS_KEPT = 3;
const SERVICE_NAME = /^([^.]+)\.([^.]+)\.svc(\.|$)/;

type Spec = ServiceRecord['spec'];
type Target = Pick<Endpoint, 'address' | 'node'> & { port: number };

const keyOf = ({ namespace, name }: Spec): string => `${namespace}/${name}`;

/** Its Service by `namespace/name`, or else its host, which may be a Service's address. */
function labelOf(callee: Callee): string {
  if ('service' in callee) return callee.service;
  const [, name, namespace] = SERVICE_NAME.exec(callee.host) ?? [];
  return name ? `${namespace}/${name}` : callee.host;
}

/** An EndpointSlice gives the pod's port under the name of the Service's. */
function readyBehind(service: Spec, servicePort: number, slices: SliceRecord[]): Target[] {
  const name = service.ports.find(({ port, protocol }) => port === servicePort && protocol === 'TCP')?.name;
  return slices
    .flatMap(({ endpoints }) => endpoints)
    .flatMap(({ address, node, ready, ports }) => {
      const port = ports.find((each) => each.name === name)?.port;
      return ready && port ? { address, node, port } : [];
    });
}

function place(targets: Target[], nodes: NodeInfo[]): Webhook['backends'] {
  if (targets.length === 0) return 'none-ready';
  const offHosts = targets.filter(({ address }) => !nodeAddresses(nodes).has(address));
  if (offHosts.length === 0) return 'host-network';
  const ownerOf = (address: string): string | undefined =>
    nodes.find(({ podCidrs }) => podCidrs.some((range) => isInRange(address, range)))?.name;
  const backends = offHosts
    .sort((a, b) => (a.address < b.address ? -1 : 1))
    .slice(0, BACKENDS_KEPT)
    .flatMap(({ address, port, node = ownerOf(address) }) => (node ? { node, port } : []));
  return backends.length > 0 ? backends : 'outside';
}

export function joinWebhooks(
  records: WebhookRecord[],
  services: ServiceRecord[],
  slices: SliceRecord[],
  nodes: NodeInfo[],
): Webhook[] {
  if (records.length === 0) return [];
  const kept = records.slice(0, MAX_WEBHOOKS);
  const labels = new Set(kept.map(({ callee }) => labelOf(callee)));
  const names = new Set([...labels].map((label) => label.split('/')[1]));
  const serviceOf = new Map<string, Spec>();
  for (const { spec } of services) {
    if (names.has(spec.name)) serviceOf.set(keyOf(spec), spec);
    for (const address of spec.clusterIps) if (labels.has(address)) serviceOf.set(address, spec);
  }
  const wanted = new Set([...serviceOf.values()].map(keyOf));
  const slicesOf = groupBy(
    slices.filter(({ service }) => wanted.has(service)),
    ({ service }) => service,
  );

  function nodeOfEndpoint(address: string): string | undefined {
    for (const { endpoints } of slices) for (const each of endpoints) if (each.address === address) return each.node;
    return undefined;
  }
  function backendsOf(label: string, port: number): Webhook['backends'] {
    const service = serviceOf.get(label);
    if (service?.externalName !== undefined) return 'outside';
    if (service) return place(readyBehind(service, port, slicesOf.get(keyOf(service)) ?? []), nodes);
    if (isIP(label)) return place([{ address: label, node: nodeOfEndpoint(label), port }], nodes);
    return label.includes('/') ? 'none-ready' : 'outside';
  }

  // One server often has many webhooks.
  const known = new Map<string, Webhook['backends']>();
  return kept.map(({ callee, ...registered }) => {
    const label = labelOf(callee);
    const calledAt = `${isIP(label) === 6 ? `[${label}]` : label}:${callee.port}`;
    const backends = known.get(calledAt) ?? backendsOf(label, callee.port);
    known.set(calledAt, backends);
    return { ...registered, calledAt, backends };
  });
}
