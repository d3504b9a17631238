// The two ends of a flow, from what is known of them.
import ipaddr from 'ipaddr.js';
import { familyOf, isLinkLocal } from '../basics/names.ts';
import { namespaceIn, type PodFacts, type PolicyFacts } from './facts.ts';
import type { Party } from './rules.ts';
import type { Labels } from './selector.ts';

const UNREAD: Labels = { known: {}, complete: false };

/** Where a connection ends up, after any Service address has been rewritten. */
export interface Destination {
  address: string;
  /** Of the Service that it stands behind. */
  namespace?: string;
  selector?: Record<string, string>;
  pod?: string;
  node?: string;
  onHost?: boolean;
  /** The outside name that led to it. */
  name?: string;
  /** It was dialled by a Service's address, which a plugin may redirect to a pod. */
  viaService?: boolean;
}

/** A pod that could not be read is known only by `someLabels`. */
function podParty(facts: PolicyFacts, namespace: string, pod: PodFacts | undefined, someLabels = {}): Party {
  return {
    isPod: true,
    namespace,
    namespaceLabels: namespaceIn(facts, namespace).labels,
    labels: { known: pod?.labels ?? someLabels, complete: pod !== undefined },
    node: pod?.node,
    containerPorts: pod?.containerPorts,
    mesh: pod?.mesh,
  };
}

/** Without `pod`, it is any pod of the namespace that has `someLabels`. */
export function sender(
  facts: PolicyFacts,
  namespace: string,
  pod: PodFacts | undefined,
  toward: string,
  someLabels: Record<string, string> = {},
): Party {
  const address = pod?.addresses.find((each) => familyOf(each) === familyOf(toward));
  const party = { ...podParty(facts, namespace, pod, someLabels), address };
  // Plugins differ on whether selectors match a pod on the host network.
  return pod?.hostNetwork ? { ...party, isPod: undefined, onHost: true } : party;
}

export function receiver(facts: PolicyFacts, destination: Destination): Party {
  const { address, namespace, selector, pod, node, name, viaService } = destination;
  const owner = facts.nodes?.find(({ addresses }) => addresses.includes(address));
  const nodeLabels = facts.nodes && (owner ? { known: owner.labels, complete: true } : null);
  const place = { address, node, name, nodeLabels, onHost: destination.onHost };
  if (namespace === undefined || pod === undefined) {
    // Any private address may be a pod's, or be redirected to one, as Cilium does for a node's cache.
    const isNoPod = isLinkLocal(address) || (!viaService && ipaddr.process(address).range() === 'unicast');
    return { ...place, isPod: isNoPod ? false : undefined, labels: UNREAD, namespaceLabels: UNREAD };
  }
  const read = namespaceIn(facts, namespace).pods.find((each) => each.name === pod);
  const onHost = destination.onHost || read?.hostNetwork;
  // A backend has at least the labels that its Service selects.
  return { ...podParty(facts, namespace, read, selector), ...place, onHost, isPod: onHost ? undefined : true };
}
