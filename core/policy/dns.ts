// Each flow from a pod to its nameserver, judged at both ends.
import ipaddr from 'ipaddr.js';
import { familyOf, isLinkLocal } from '../../../core/basics/names.ts';
import type { Backend, Nameserver } from '../../../core/explain/explanation.ts';
import {
  type Direction,
  type Flow,
  judgeEnd,
  type Party,
  type Protocol,
  type Ruling,
} from '../../../core/policy/rules.ts';
import type { Labels } from '../../../core/policy/selector.ts';
import { all, some, type Truth } from '../../../core/policy/truth.ts';
import type { Pod } from '../../kube/pod.ts';
import type { NamespaceObjects, Objects } from './read.ts';

const DNS_PORT = 53;
const PROTOCOLS: readonly Protocol[] = ['UDP', 'TCP'];
const UNREAD: Labels = { known: {}, complete: false };
const OPEN: Ruling = { allowed: true, isolating: [] };

export interface Path extends Record<Direction, Ruling> {
  backend: Backend;
  flow: Flow;
  allowed: Truth;
}

const addressesOf = (pod: Pod): string[] => pod.status?.podIPs?.map(({ ip }) => ip) ?? [];

function partyOf(pod: Pod, namespace: NamespaceObjects): Party {
  const { containers = [], initContainers = [] } = pod.spec ?? {};
  return {
    isPod: true,
    namespace: namespace.name,
    namespaceLabels: namespace.labels,
    labels: { known: pod.metadata?.labels ?? {}, complete: true },
    containerPorts: [...containers, ...initContainers].flatMap(({ ports = [] }) => ports),
  };
}

function receiver({ address, pod, onHost }: Backend, { service }: Nameserver, { dns, dnsPods }: Objects): Party {
  if (!dns || !pod) {
    // Any private address may be a pod's, or be redirected to one, as Cilium does for a node's cache.
    const isNoPod = isLinkLocal(address) || (!service && ipaddr.process(address).range() === 'unicast');
    return { address, isPod: isNoPod ? false : undefined, labels: UNREAD, namespaceLabels: UNREAD };
  }
  const read = dnsPods.find(({ metadata }) => metadata?.name === pod);
  // A backend has at least the labels that its Service selects.
  const inferred = { labels: { known: service?.selector ?? {}, complete: false }, containerPorts: undefined };
  // Plugins differ on whether selectors match a pod on the host network.
  const isPod = onHost || read?.spec?.hostNetwork ? undefined : true;
  return { ...partyOf(read ?? {}, dns), ...(read ? {} : inferred), address, isPod };
}

function rulingOf({ policies }: NamespaceObjects, direction: Direction, flow: Flow): Ruling {
  return typeof policies === 'string' ? { allowed: undefined, isolating: [] } : judgeEnd(policies, direction, flow);
}

export function judgePaths(pod: Pod, nameserver: Nameserver, objects: Objects): Path[] {
  const { own, dns } = objects;
  const service = dns && { address: nameserver.address, port: DNS_PORT };
  const address = addressesOf(pod).find((each) => familyOf(each) === familyOf(nameserver.address));
  const from = { ...partyOf(pod, own), address };
  return nameserver.backends.flatMap((backend) => {
    const to = receiver(backend, nameserver, objects);
    // No policy parts a pod from itself. Kubernetes says the same of its node, and not every plugin agrees.
    const mayBeOwnNode = backend.onHost && (backend.node ?? pod.spec?.nodeName) === pod.spec?.nodeName;
    const exempt = backend.address === address || (mayBeOwnNode ? undefined : false);
    return PROTOCOLS.flatMap((protocol): Path[] => {
      const port = backend.ports[protocol];
      if (port === undefined) return [];
      const flow = { from, to, protocol, port, service };
      const Egress = rulingOf(own, 'Egress', flow);
      const Ingress = dns && !backend.onHost ? rulingOf(dns, 'Ingress', flow) : OPEN;
      return [{ backend, flow, Egress, Ingress, allowed: some([exempt, all([Egress.allowed, Ingress.allowed])]) }];
    });
  });
}
