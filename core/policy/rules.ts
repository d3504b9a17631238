// Kubernetes' rules for NetworkPolicy, at one end of one flow.
import { isInRange } from '../basics/names.ts';
import type { Peer, Policy, Port, Rule } from '../cluster/network-policy.ts';
import { type Labels, selects } from './selector.ts';
import { all, not, perhaps, some, type Truth } from './truth.ts';

export type Protocol = 'UDP' | 'TCP';
export type Direction = 'Ingress' | 'Egress';

export type Mesh = 'Istio sidecar' | 'Istio ambient mode' | 'Linkerd sidecar' | 'Consul sidecar' | 'Kuma sidecar';

/** One end of a flow. What is unknown is left out. */
export interface Party {
  address?: string;
  /** Whether selectors can mean it. */
  isPod: Truth;
  /** Its address is a node's own. */
  onHost?: boolean;
  node?: string;
  /** Of the node whose address it has, or null where it is known to be no node. */
  nodeLabels?: Labels | null;
  /** The outside name by which it is dialled. */
  name?: string;
  namespace?: string;
  labels: Labels;
  namespaceLabels: Labels;
  containerPorts?: { name?: string; containerPort: number; protocol?: string }[];
  mesh?: Mesh;
}

export interface Flow {
  from: Party;
  to: Party;
  protocol: Protocol;
  port: number;
  /** What the sender dials. Kubernetes leaves open whether an ipBlock sees this or the backend's address. */
  service?: { address: string; port: number };
}

export interface Ruling {
  allowed: Truth;
  /** Whether any policy selects the pod at this end. */
  isolated: Truth;
  /** Those that are known to select the pod at this end. */
  isolating: Policy[];
}

function governs({ spec = {} }: Policy, direction: Direction): boolean {
  if (spec.policyTypes?.length) return spec.policyTypes.includes(direction);
  return direction === 'Ingress' || (spec.egress?.length ?? 0) > 0;
}

function inBlock({ cidr, except = [] }: NonNullable<Peer['ipBlock']>, address: string | undefined): Truth {
  if (address === undefined) return undefined;
  return isInRange(address, cidr) && !except.some((range) => isInRange(address, range));
}

function peerMatches({ ipBlock, podSelector, namespaceSelector }: Peer, party: Party, policyNamespace: string): Truth {
  if (ipBlock) return inBlock(ipBlock, party.address);
  // A kind of peer from a later Kubernetes.
  if (!podSelector && !namespaceSelector) return undefined;
  const isHere = party.namespace === undefined ? undefined : party.namespace === policyNamespace;
  const inNamespace = namespaceSelector ? selects(namespaceSelector, party.namespaceLabels) : isHere;
  return all([party.isPod, inNamespace, selects(podSelector, party.labels)]);
}

export function portMatches({ protocol = 'TCP', port, endPort }: Port, flow: Flow): Truth {
  if (protocol !== flow.protocol) return false;
  if (port === undefined) return true;
  if (typeof port === 'number') return flow.port >= port && flow.port <= (endPort ?? port);
  // The name is that of a container's port in the receiving pod, and never the Service's.
  const named = flow.to.containerPorts?.some(
    (each) => each.name === port && each.containerPort === flow.port && (each.protocol ?? 'TCP') === protocol,
  );
  return all([flow.to.isPod, named]);
}

function ruleAllows(rule: Rule, direction: Direction, flow: Flow, policyNamespace: string): Truth {
  const [peers = [], other] = direction === 'Egress' ? [rule.to, flow.to] : [rule.from, flow.from];
  const opens = (port: number): Truth =>
    !rule.ports?.length || some(rule.ports.map((each) => portMatches(each, { ...flow, port })));
  const isPeer = peers.length === 0 || some(peers.map((peer) => peerMatches(peer, other, policyNamespace)));
  const direct = all([isPeer, opens(flow.port)]);
  const { service } = flow;
  if (direction === 'Ingress' || !service) return direct;
  const namesService = peers.some(({ ipBlock }) => ipBlock && inBlock(ipBlock, service.address));
  return some([direct, perhaps(all([namesService, some([opens(service.port), opens(flow.port)])]))]);
}

/** `policies` are those of the sender's namespace for Egress, and of the receiver's for Ingress. */
export function judgeEnd(policies: Policy[], direction: Direction, flow: Flow): Ruling {
  const subject = direction === 'Egress' ? flow.from : flow.to;
  const judged = policies
    .filter((policy) => governs(policy, direction))
    .map((policy) => {
      const { spec = {}, metadata } = policy;
      const rules = (direction === 'Egress' ? spec.egress : spec.ingress) ?? [];
      return {
        policy,
        applies: all([subject.isPod, selects(spec.podSelector, subject.labels)]),
        allows: some(rules.map((rule) => ruleAllows(rule, direction, flow, metadata.namespace))),
      };
    });
  const isolated = some(judged.map(({ applies }) => applies));
  return {
    allowed: some([not(isolated), ...judged.map(({ applies, allows }) => all([applies, allows]))]),
    isolated,
    isolating: judged.filter(({ applies }) => applies).map(({ policy }) => policy),
  };
}
