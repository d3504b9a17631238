// One tier of the policies that a cluster's administrator sets: AdminNetworkPolicy, its baseline, and ClusterNetworkPolicy.
import { groupBy } from '../basics/collections.ts';
import { isInRange } from '../basics/names.ts';
import type { Selector } from '../cluster/network-policy.ts';
import { type Direction, type Flow, type Party, portMatches } from './rules.ts';
import { selects } from './selector.ts';
import { all, perhaps, some, type Truth } from './truth.ts';

export type Tier = 'Admin' | 'Baseline';
/** `pass` leaves the flow to the next tier, as does matching no rule. */
export type Action = 'allow' | 'deny' | 'pass';

export interface AdminPeer {
  namespaces?: Selector;
  pods?: { namespaceSelector?: Selector; podSelector?: Selector };
  nodes?: Selector;
  networks?: string[];
  domainNames?: string[];
}

interface Range {
  start: number;
  end: number;
}

type Destination = { destinationPort?: { number?: number; range?: Range } };

/** The first three are the forms of v1alpha1, and the rest those of v1alpha2. */
interface AdminPort {
  portNumber?: { protocol?: string; port: number };
  portRange?: Range & { protocol?: string };
  namedPort?: string;
  tcp?: Destination;
  udp?: Destination;
  sctp?: Destination;
  destinationNamedPort?: string;
}

export interface AdminRule {
  name?: string;
  action: string;
  from?: AdminPeer[];
  to?: AdminPeer[];
  ports?: AdminPort[];
  protocols?: AdminPort[];
}

export interface AdminPolicy {
  kind: 'AdminNetworkPolicy' | 'BaselineAdminNetworkPolicy' | 'ClusterNetworkPolicy';
  apiVersion: string;
  metadata: { name: string; uid?: string };
  spec?: { tier?: string; priority?: number; subject?: AdminPeer; ingress?: AdminRule[]; egress?: AdminRule[] };
}

export interface Match {
  policy: AdminPolicy;
  rule: AdminRule;
  index: number;
  action: Action;
}

export interface TierRuling {
  /** Several, where what could not be read or an equal priority leaves it open. */
  possible: Set<Action>;
  /** The rules that may decide, in their order. */
  matches: Match[];
}

export const ANY_ACTION: readonly Action[] = ['allow', 'deny', 'pass'];
const ACTIONS = new Map<string, Action>([
  ['Allow', 'allow'],
  ['Accept', 'allow'],
  ['Deny', 'deny'],
  ['Pass', 'pass'],
]);

export const tierOf = ({ kind, spec }: AdminPolicy): Tier =>
  kind === 'BaselineAdminNetworkPolicy' || spec?.tier === 'Baseline' ? 'Baseline' : 'Admin';

function isNamed(pattern: string, name: string): boolean {
  const [wanted = '', given = ''] = [pattern, name].map((each) => each.toLowerCase().replace(/\.$/, ''));
  return wanted.startsWith('*.') ? given.endsWith(wanted.slice(1)) : given === wanted;
}

function peerMatches({ namespaces, pods, nodes, networks, domainNames }: AdminPeer, party: Party): Truth {
  const { address, name, nodeLabels } = party;
  if (namespaces || pods) {
    const inNamespace = selects(namespaces ?? pods?.namespaceSelector, party.namespaceLabels);
    return all([!party.onHost, party.isPod, inNamespace, selects(pods?.podSelector, party.labels)]);
  }
  if (networks) return address === undefined ? undefined : networks.some((range) => isInRange(address, range));
  if (nodes) return party.isPod || nodeLabels === null ? false : nodeLabels && selects(nodes, nodeLabels);
  // A plugin learns a name's addresses from DNS replies, so an address that is dialled directly may be among them.
  if (domainNames) return name ? domainNames.some((pattern) => isNamed(pattern, name)) : perhaps(!party.isPod);
  return undefined;
}

function adminPortMatches(port: AdminPort, flow: Flow): Truth {
  const { portNumber, portRange, tcp, udp, sctp } = port;
  const name = port.namedPort ?? port.destinationNamedPort;
  if (name) return portMatches({ protocol: flow.protocol, port: name }, flow);
  if (portNumber) return portMatches(portNumber, flow);
  if (portRange) return portMatches({ ...portRange, port: portRange.start, endPort: portRange.end }, flow);
  if (!tcp && !udp && !sctp) return undefined;
  const destination = flow.protocol === 'TCP' ? tcp : udp;
  if (!destination) return false;
  const { number, range } = destination.destinationPort ?? {};
  return portMatches({ protocol: flow.protocol, port: number ?? range?.start, endPort: range?.end }, flow);
}

function ruleMatches(rule: AdminRule, direction: Direction, flow: Flow): Truth {
  const [peers = [], other] = direction === 'Egress' ? [rule.to, flow.to] : [rule.from, flow.from];
  const ports = rule.protocols ?? rule.ports ?? [];
  return all([
    some(peers.map((peer) => peerMatches(peer, other))),
    ports.length === 0 || some(ports.map((port) => adminPortMatches(port, flow))),
  ]);
}

/** `certain` means that one of the matches does apply, so that no later policy is asked. */
function matchesIn(policy: AdminPolicy, direction: Direction, flow: Flow): { matches: Match[]; certain: boolean } {
  const { subject = {}, ingress, egress } = policy.spec ?? {};
  const applies = peerMatches(subject, direction === 'Egress' ? flow.from : flow.to);
  const matches: Match[] = [];
  if (applies === false) return { matches, certain: false };
  for (const [index, rule] of ((direction === 'Egress' ? egress : ingress) ?? []).entries()) {
    const holds = ruleMatches(rule, direction, flow);
    if (holds === false) continue;
    const known = ACTIONS.get(rule.action);
    matches.push(...(known ? [known] : ANY_ACTION).map((action) => ({ policy, rule, index, action })));
    if (holds) return { matches, certain: applies === true };
  }
  return { matches, certain: false };
}

export function judgeTier(policies: AdminPolicy[], tier: Tier, direction: Direction, flow: Flow): TierRuling {
  const byPriority = groupBy(
    policies.filter((policy) => tierOf(policy) === tier),
    ({ spec }) => spec?.priority ?? Number.MAX_SAFE_INTEGER,
  );
  const matches: Match[] = [];
  const actions = (): Action[] => matches.map(({ action }) => action);
  for (const [, equals] of [...byPriority].sort(([a], [b]) => a - b)) {
    // Of policies with the same priority, a plugin may ask any first.
    const judged = equals.map((policy) => matchesIn(policy, direction, flow));
    matches.push(...judged.flatMap((each) => each.matches));
    if (judged.some(({ certain }) => certain)) return { possible: new Set(actions()), matches };
  }
  return { possible: new Set([...actions(), 'pass']), matches };
}
