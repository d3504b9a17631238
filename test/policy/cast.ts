// The product's view of the generated cast.
import type { PolicyFacts } from '../../core/policy/facts.ts';
import { receiver, sender } from '../../core/policy/parties.ts';
import type { Flow } from '../../core/policy/rules.ts';
import { CAST, NAMESPACES, PORTS, PROTOCOLS } from './generate.ts';

export const OUTSIDE = '192.168.77.2';
export const NODE = { node: 'node3', address: '192.168.77.13', onHost: true };

/** `addresses` are those of the cast, in its order. */
export function factsOf(policies, addresses: string[]): PolicyFacts {
  const pods = CAST.map((pod, index) => ({ ...pod, addresses: [addresses[index]], hostNetwork: false }));
  return {
    namespaces: Object.entries(NAMESPACES).map(([name, labels]) => ({
      name,
      labels: { known: { ...labels, 'kubernetes.io/metadata.name': name }, complete: true },
      policies: policies.filter(({ metadata }) => metadata.namespace === name),
      pods: pods.filter(({ namespace }) => namespace === name),
    })),
    admin: policies.filter(({ kind }) => kind !== 'NetworkPolicy'),
    plugins: [],
    nodes: [{ addresses: [NODE.address], labels: { 'kubernetes.io/hostname': NODE.node } }],
  };
}

/** From each pod to every pod, to a node and to the outside, on every port and protocol. */
export function flowsOf(facts: PolicyFacts): Flow[] {
  const pods = facts.namespaces.flatMap(({ name, pods }) => pods.map((pod) => ({ namespace: name, pod })));
  const ends = [
    ...pods.map(({ namespace, pod }) =>
      receiver(facts, { address: pod.addresses[0], namespace, pod: pod.name, node: pod.node }),
    ),
    receiver(facts, NODE),
    { ...receiver(facts, { address: OUTSIDE }), isPod: false },
  ];
  return pods.flatMap(({ namespace, pod }) => {
    const from = sender(facts, namespace, pod, OUTSIDE);
    return ends.flatMap((to) => PROTOCOLS.flatMap((protocol) => PORTS.map((port) => ({ from, to, protocol, port }))));
  });
}
