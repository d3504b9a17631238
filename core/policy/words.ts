// Words the denials of some flows: the deciding policy and rule, and what to add.
import { distinct, groupBy } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { ObjectRef } from '../cluster/host-info.ts';
import type { Policy } from '../cluster/network-policy.ts';
import type { Match } from './admin.ts';
import { adminRule, ordinaryRule, yieldsToNetworkPolicy } from './remedy.ts';
import type { Direction, Flow } from './rules.ts';
import { type Denial, DIRECTIONS, describePlugin, type Judged } from './sides.ts';

const MAX_OBJECTS = 16;

/** The flows that one end denies for one reason. */
export interface Block {
  direction: Direction;
  denial: Denial;
  flows: Flow[];
}

const nameOf = ({ metadata }: Policy): string => `${metadata.namespace}/${metadata.name}`;
const policyOf = ({ policy }: Match): string => `${policy.kind} ${policy.metadata.name}`;
const fieldOf = (direction: Direction): string => `spec.${direction.toLowerCase()}`;
/** JSON is YAML too, and survives being wrapped. */
const inline = (rule: object): string => JSON.stringify(rule, null, 1).replace(/\n */g, ' ');

export function deciderOf({ direction, denial }: Pick<Block, 'direction' | 'denial'>): string {
  if (denial.by === 'isolation') return `NetworkPolicy ${list(denial.policies.map(nameOf))}`;
  const { rule, index } = denial.match;
  return `${fieldOf(direction)}[${index}]${rule.name ? ` ("${rule.name}")` : ''} of ${policyOf(denial.match)}`;
}

/** `allowed` is false for the certain denials, and undefined for those that something unread may override. */
export function blocksOf(judged: Judged[], allowed: false | undefined): Block[] {
  const each = DIRECTIONS.flatMap((direction) =>
    judged.flatMap(({ flow, [direction]: side }) =>
      side.denial && side.allowed === allowed ? [{ direction, denial: side.denial, flow }] : [],
    ),
  );
  return [...groupBy(each, (one) => one.direction + deciderOf(one)).values()].flatMap((group) =>
    group.slice(0, 1).map(({ direction, denial }) => ({ direction, denial, flows: group.map(({ flow }) => flow) })),
  );
}

export function evidenceOf(block: Block): string {
  const { direction, denial, flows } = block;
  const ports = list(flows.map(({ protocol, port }) => `${protocol} ${port}`));
  const addresses = list(flows.map(({ to }) => to.address));
  if (denial.by === 'rule')
    return `${direction.toLowerCase()}: ${deciderOf(block)} denies ${ports} from the pod to ${addresses}`;
  const names = list(denial.policies.map(nameOf));
  return direction === 'Egress'
    ? `the pod's egress is limited by ${names}, and no rule allows ${ports} to ${addresses} (default deny)`
    : `ingress to ${addresses} is limited by ${names}, and no rule allows ${ports} from the pod (default deny)`;
}

/** `selector` picks the pods at the other end. Left out, they are picked by their own labels. */
export function fixOf(block: Block, selector?: Record<string, string>): string {
  const { direction, denial, flows } = block;
  const field = fieldOf(direction);
  if (denial.by === 'isolation') {
    const where = `${denial.policies.length > 1 ? 'one of ' : ''}${list(denial.policies.map(nameOf))}`;
    return `Add to ${field} of ${where}: ${inline(ordinaryRule(direction, flows, selector))}`;
  }
  const { match } = denial;
  const preface = yieldsToNetworkPolicy(match.policy)
    ? 'A NetworkPolicy that selects the pod and allows this overrides the baseline, and then denies whatever it does not list. Or a'
    : 'No NetworkPolicy can override an admin Deny. A';
  return `${preface} cluster administrator can insert before ${field}[${match.index}] of ${policyOf(match)}: ${inline(adminRule(match, direction, flows, selector))}`;
}

export function objectsOf(blocks: Block[]): ObjectRef[] {
  const policies = distinct(blocks.flatMap(({ denial }) => (denial.by === 'isolation' ? denial.policies : [])));
  const admin = distinct(blocks.map(({ denial }) => (denial.by === 'rule' ? denial.match.policy : undefined)));
  return [
    ...admin.map(({ kind, apiVersion, metadata: { name, uid = '' } }) => ({
      kind,
      apiVersion,
      namespace: '',
      name,
      uid,
    })),
    ...policies.map(({ metadata: { namespace, name, uid = '' } }) => ({
      kind: 'NetworkPolicy',
      apiVersion: 'networking.k8s.io/v1',
      namespace,
      name,
      uid,
    })),
  ].slice(0, MAX_OBJECTS);
}

/** Why some of the flows have no verdict, with the denial that stands unless something overrides it. */
export function doubtsOf(judged: Judged[]): string[] {
  const open = judged.filter(({ allowed }) => allowed === undefined);
  return distinct([
    ...open.flatMap(({ Egress, Ingress }) => [...Egress.doubts, ...Ingress.doubts]),
    ...blocksOf(open, undefined).map((block) => `Unless something overrides it, ${evidenceOf(block)}. ${fixOf(block)}`),
  ]);
}

/** The plugin's own policies and the meshes that bear on the flows. */
export function unjudgedOf(judged: Judged[]): string[] {
  const plugins = judged.flatMap(({ Egress, Ingress }) => [...Egress.plugins, ...Ingress.plugins]);
  const meshes = judged.flatMap(({ flow: { from, to } }) => [
    from.mesh && `the caller (${from.mesh})`,
    to.mesh && `the destination (${to.mesh})`,
  ]);
  return distinct([
    plugins.length > 0
      ? `The network plugin's own policies were not judged: ${list(plugins.map(describePlugin))}.`
      : undefined,
    meshes.some(Boolean)
      ? `A service mesh handles ${list(meshes)}. Its routes, mutual TLS and authorization were not judged.`
      : undefined,
  ]);
}
