// A flow at both its ends, through every tier: the admin policies, NetworkPolicy, the baseline, and last "allow".
import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { Policy } from '../cluster/network-policy.ts';
import { type Action, ANY_ACTION, judgeTier, type Match, type Tier, type TierRuling } from './admin.ts';
import { namespaceIn, type PluginPolicy, type PolicyFacts } from './facts.ts';
import { type Direction, type Flow, judgeEnd, type Party } from './rules.ts';
import { selects } from './selector.ts';
import { all, type Truth } from './truth.ts';

export const DIRECTIONS: readonly Direction[] = ['Egress', 'Ingress'];
/** Istio's ambient mode carries every connection between its pods to this port. */
const AMBIENT_PORT = 15008;

/** Why a flow is denied: by an admin rule, or because NetworkPolicies select the pod and none allows it. */
export type Denial = { by: 'rule'; match: Match } | { by: 'isolation'; policies: Policy[] };

export interface Side {
  allowed: Truth;
  /** With `allowed` unknown, it is what the policies that could be read and judged say. */
  denial?: Denial;
  /** Why `allowed` is unknown, in whole sentences. */
  doubts: string[];
  /** It is unknown because some policies could not be listed. */
  unread?: boolean;
  /** The plugin's own policies that may select the pod at this end. */
  plugins: PluginPolicy[];
}

export interface Judged extends Record<Direction, Side> {
  flow: Flow;
  allowed: Truth;
}

const OPEN: Side = { allowed: true, doubts: [], plugins: [] };
const subjectOf = (direction: Direction, flow: Flow): Party => (direction === 'Egress' ? flow.from : flow.to);

function tierRuling({ admin }: PolicyFacts, tier: Tier, direction: Direction, flow: Flow): TierRuling {
  if (typeof admin === 'string') return { possible: new Set(ANY_ACTION), matches: [] };
  return judgeTier(admin, tier, direction, flow);
}

function ordinaryTier(facts: PolicyFacts, direction: Direction, flow: Flow): TierRuling & { isolating: Policy[] } {
  const { policies } = namespaceIn(facts, subjectOf(direction, flow).namespace ?? '');
  if (typeof policies === 'string') return { possible: new Set(ANY_ACTION), matches: [], isolating: [] };
  const { allowed, isolated, isolating } = judgeEnd(policies, direction, flow);
  const possible = distinct<Action>([
    isolated !== false && allowed !== false ? 'allow' : undefined,
    allowed !== true ? 'deny' : undefined,
    isolated !== true ? 'pass' : undefined,
  ]);
  return { possible: new Set(possible), matches: [], isolating };
}

function throughTiers(facts: PolicyFacts, direction: Direction, flow: Flow): Pick<Side, 'allowed' | 'denial'> {
  const ordinary = ordinaryTier(facts, direction, flow);
  const tiers = [tierRuling(facts, 'Admin', direction, flow), ordinary, tierRuling(facts, 'Baseline', direction, flow)];
  const last = tiers.findIndex(({ possible }) => !possible.has('pass'));
  const asked = last < 0 ? tiers : tiers.slice(0, last + 1);
  const may = (action: Action): boolean => asked.some(({ possible }) => possible.has(action));
  if (!may('deny')) return { allowed: true };
  if (may('allow') || last < 0) return { allowed: undefined };
  // Of several that may deny it, the last one certainly does if it is asked.
  const match = asked.at(-1)?.matches.findLast(({ action }) => action === 'deny');
  return { allowed: false, denial: match ? { by: 'rule', match } : { by: 'isolation', policies: ordinary.isolating } };
}

function whyUndecided(flow: Flow): string {
  const unread = [flow.from, flow.to].flatMap((party) =>
    party.namespace === undefined
      ? []
      : [
          party.namespaceLabels.complete ? undefined : `the namespace ${party.namespace}`,
          party.labels.complete ? undefined : `the labels of the pod in ${party.namespace}`,
        ],
  );
  const also = distinct(unread).length > 0 ? ` Also, ${list(unread)} could not be read.` : '';
  return `The rules do not settle it. Network plugins differ on an ipBlock for a Service's address, on rules for what is not an ordinary pod, and on admin policies of equal priority.${also}`;
}

export const describePlugin = ({ kind, namespace, name }: PluginPolicy): string =>
  name === undefined
    ? `any ${kind}${namespace ? ` in ${namespace}` : ''} (cannot be listed)`
    : `${kind} ${namespace ? `${namespace}/` : ''}${name}`;

function judgeSide(facts: PolicyFacts, direction: Direction, flow: Flow): Side {
  const subject = subjectOf(direction, flow);
  // What is not known as a pod has no policies that could be read.
  if (subject.onHost || subject.namespace === undefined) return OPEN;
  const plugins = facts.plugins.filter(
    ({ namespace, directions, selector }) =>
      (namespace ?? subject.namespace) === subject.namespace &&
      directions.includes(direction) &&
      selects(selector, subject.labels) !== false,
  );
  const { allowed, denial } = throughTiers(facts, direction, flow);
  const doubting = (doubts: string[], likely?: Denial): Side => ({
    allowed: undefined,
    denial: likely,
    doubts,
    plugins,
  });
  if (allowed === undefined) {
    const likely = typeof facts.admin === 'string' ? throughTiers({ ...facts, admin: [] }, direction, flow) : undefined;
    const unlisted = [facts.admin, namespaceIn(facts, subject.namespace).policies].filter(
      (each) => typeof each === 'string',
    );
    const unread = unlisted.length > 0;
    return { ...doubting(unread ? unlisted : [whyUndecided(flow)], likely?.denial), unread };
  }

  const { from, to } = flow;
  if (flow.protocol === 'TCP' && from.mesh?.startsWith('Istio') && to.mesh === 'Istio ambient mode') {
    const tunnelled = throughTiers(facts, direction, { ...flow, port: AMBIENT_PORT });
    if (tunnelled.allowed !== allowed)
      return doubting([
        `Istio's ambient mode carries this connection to port ${AMBIENT_PORT}, and the policies allow only one of that port and ${flow.port}.`,
      ]);
  }
  if (allowed) return { ...OPEN, plugins };
  // Kubernetes says that no policy parts a pod from its own node, and not every plugin agrees.
  const other = direction === 'Egress' ? to : from;
  if (other.onHost && (other.node ?? subject.node) === (subject.node ?? other.node))
    return doubting(['Network plugins differ on whether a policy can part a pod from its own node.']);
  const overriding = plugins.filter(({ name }) => name !== undefined);
  if (overriding.length > 0)
    return doubting([`${list(overriding.map(describePlugin))} may allow it, and was not judged.`], denial);
  return { allowed, denial, doubts: [], plugins };
}

export function withSides(flow: Flow, Egress: Side, Ingress: Side): Judged {
  return { flow, Egress, Ingress, allowed: all([Egress.allowed, Ingress.allowed]) };
}

export function judgeFlow(facts: PolicyFacts, flow: Flow): Judged {
  const isToItself = !flow.from.onHost && flow.from.address !== undefined && flow.from.address === flow.to.address;
  const Egress = isToItself ? OPEN : judgeSide(facts, 'Egress', flow);
  const Ingress = isToItself ? OPEN : judgeSide(facts, 'Ingress', flow);
  return withSides(flow, Egress, Ingress);
}
