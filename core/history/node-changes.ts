import { memoized } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { NodeInfo } from '../cluster/inventory.ts';
import type { Difference, Watcher } from './watcher.ts';

/** Each node's name, and the start of its boot id. */
export type SeenNodes = [name: string, boot: string][];

const BOOT_ID_LENGTH = 8;
// More than these at one time are one change.
const TOLD_APART = 3;
const MAX_NAMED = 50;
const VERBS = { 'node-joined': 'joined the cluster', 'node-left': 'left the cluster', 'node-rebooted': 'rebooted' };

const seenIn = memoized(
  (nodes: NodeInfo[]): SeenNodes => nodes.map(({ name, bootId = '' }) => [name, bootId.slice(0, BOOT_ID_LENGTH)]),
);

function told(kind: keyof typeof VERBS, nodes: { name: string; stampedAt?: number }[]): Difference[] {
  const verb = VERBS[kind];
  if (nodes.length <= TOLD_APART)
    return nodes.map((node) => ({ ...node, kind, part: 'node', nodes: [node.name], summary: `${node.name} ${verb}` }));
  const names = nodes.slice(0, MAX_NAMED).map(({ name }) => name);
  const name = `${nodes.length} nodes`;
  return [{ kind, part: 'node', name, nodes: names, summary: `${name} ${verb}: ${list(nodes.map((it) => it.name))}` }];
}

export const nodeChanges: Watcher<SeenNodes> = {
  look: ({ inventory: { nodes } }) => (nodes.length > 0 ? seenIn(nodes) : undefined),
  compare(before, after, { inventory: { nodes } }) {
    const [old, present] = [new Map(before), new Map(after)];
    const hasRebooted = ({ name }: NodeInfo): boolean =>
      Boolean(old.get(name) && present.get(name)) && old.get(name) !== present.get(name);
    const dated = ({ name, readySince }: NodeInfo) => ({ name, stampedAt: readySince });
    return [
      ...told('node-joined', nodes.filter(({ name }) => !old.has(name)).map(dated)),
      ...told('node-rebooted', nodes.filter(hasRebooted).map(dated)),
      ...told(
        'node-left',
        before.flatMap(([name]) => (present.has(name) ? [] : { name })),
      ),
    ];
  },
};
