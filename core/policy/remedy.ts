// The smallest rule that lets denied flows through, and where it must go.
import { distinct } from '../basics/collections.ts';
import { familyOf } from '../basics/names.ts';
import type { Peer, Rule } from '../cluster/network-policy.ts';
import { type AdminPeer, type AdminPolicy, type AdminRule, type Match, tierOf } from './admin.ts';
import { NAME_LABEL } from './facts.ts';
import type { Direction, Flow, Party } from './rules.ts';

/** Controllers set these, so a rule that named them would stop matching at the next rollout. */
const PASSING_LABEL =
  /(^|\/)(pod-template-hash|controller-revision-hash|pod-template-generation|controller-uid|job-name|pod-name|pod-index|job-completion-index|version|chart|managed-by)$/;
const NAMING_LABELS = [
  ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'],
  ['app'],
  ['k8s-app'],
];

type Pods = { namespace: string; matchLabels: Record<string, string> };
/** The far ends of the flows, as pods where selectors can mean them, and else as addresses. */
type Others = { pods: Pods[]; ranges: string[] };

function lastingLabels({ labels: { known } }: Party): Record<string, string> {
  const lasting = Object.entries(known).filter(([key]) => !PASSING_LABEL.test(key));
  const naming = NAMING_LABELS.find(([first = '']) => Object.hasOwn(known, first));
  return Object.fromEntries(lasting.filter(([key]) => naming?.includes(key) ?? true));
}

const unique = <T>(items: T[]): T[] => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];

function othersOf(direction: Direction, flows: Flow[], selector: Record<string, string> | undefined): Others {
  const parties = flows.map((flow) => (direction === 'Egress' ? flow.to : flow.from));
  const pods = parties.flatMap((party) =>
    party.isPod && party.namespace
      ? [{ namespace: party.namespace, matchLabels: selector ?? lastingLabels(party) }]
      : [],
  );
  const addresses = distinct(parties.filter(({ isPod }) => !isPod).map(({ address }) => address));
  return { pods: unique(pods), ranges: addresses.map((each) => `${each}/${familyOf(each) === 'IPv4' ? 32 : 128}`) };
}

const selectorsOf = ({ namespace, matchLabels }: Pods): Required<Omit<Peer, 'ipBlock'>> => ({
  namespaceSelector: { matchLabels: { [NAME_LABEL]: namespace } },
  podSelector: Object.keys(matchLabels).length > 0 ? { matchLabels } : {},
});
const portsOf = (flows: Flow[]): { protocol: string; port: number }[] =>
  unique(flows.map(({ protocol, port }) => ({ protocol, port })));

/** For a NetworkPolicy at that end. `selector` picks the pods at the other end, where a Service or a whole namespace is meant. */
export function ordinaryRule(direction: Direction, flows: Flow[], selector?: Record<string, string>): Rule {
  const { pods, ranges } = othersOf(direction, flows, selector);
  const peers = [...pods.map(selectorsOf), ...ranges.map((cidr) => ({ ipBlock: { cidr } }))];
  return { [direction === 'Egress' ? 'to' : 'from']: peers, ports: portsOf(flows) };
}

/** It goes before the rule that denies, in the form that this policy has. */
export function adminRule(
  { policy, rule }: Match,
  direction: Direction,
  flows: Flow[],
  selector?: Record<string, string>,
): AdminRule {
  const { pods, ranges } = othersOf(direction, flows, selector);
  const peers: AdminPeer[] = pods.map((each) => ({ pods: selectorsOf(each) }));
  if (ranges.length > 0) peers.push({ networks: ranges });
  const isNewer = policy.kind === 'ClusterNetworkPolicy';
  const ports = portsOf(flows);
  return {
    action: isNewer ? 'Accept' : 'Allow',
    [direction === 'Egress' ? 'to' : 'from']: peers,
    // Early releases of v1alpha2 still had the ports of v1alpha1.
    ...(isNewer && !rule.ports
      ? {
          protocols: ports.map(({ protocol, port }) => ({
            [protocol.toLowerCase()]: { destinationPort: { number: port } },
          })),
        }
      : { ports: ports.map((portNumber) => ({ portNumber })) }),
  };
}

/** Whether a NetworkPolicy is asked before this policy is. */
export const yieldsToNetworkPolicy = (policy: AdminPolicy): boolean => tierOf(policy) === 'Baseline';
