// Rollouts and scaling of kube-proxy and the network plugin.
import { count, list } from '../basics/words.ts';
import type { NetworkWorkload } from '../cluster/network-facts.ts';
import type { Difference, View, Watcher } from './watcher.ts';

export type SeenWorkload = Pick<NetworkWorkload, 'revision' | 'images' | 'desired'> &
  Record<'name' | 'role' | 'product', string> & {
    /** The start of the aggregator that last saw it. */ seenBy?: number;
  };
export type SeenWorkloads = { nodes: number; nodesChangedAt: number; workloads: SeenWorkload[] };

// A DaemonSet follows a node that joins or leaves within this. The node is then the change.
const FOLLOWS_MS = 120_000;
// Until then a DaemonSet that is missing may only be unread.
const LISTED_AFTER_MS = 60_000;
const MAX_WORKLOADS = 50;

function look({ inventory, now, startedAt }: View, before?: SeenWorkloads): SeenWorkloads | undefined {
  const { network, nodes } = inventory;
  const present = (network?.workloads ?? []).map(
    ({ namespace, name, role, product, revision, images, desired }): SeenWorkload => ({
      name: `${namespace}/${name}`,
      role,
      product,
      revision,
      images,
      desired,
      seenBy: startedAt,
    }),
  );
  const known = new Map(before?.workloads.map((each) => [each.name, each]));
  // Its pods may be listed before the DaemonSet is, and outlive it.
  const isVague = ({ name, desired }: SeenWorkload): boolean =>
    desired === undefined && known.get(name)?.desired !== undefined;
  const told = present.filter((each) => !isVague(each));
  const missing = [...known.values()].filter(({ name }) => !told.some((each) => each.name === name));
  if (now - startedAt < LISTED_AFTER_MS && missing.some(({ desired, seenBy }) => desired && seenBy !== startedAt))
    return undefined;
  // What only an earlier aggregator saw may be something that this one is not allowed to read.
  const gone = missing.map((each) => (each.desired && each.seenBy === startedAt ? { ...each, desired: 0 } : each));
  const nodesChangedAt = before && before.nodes !== nodes.length ? now : (before?.nodesChangedAt ?? 0);
  return { nodes: nodes.length, nodesChangedAt, workloads: [...told, ...gone].slice(0, MAX_WORKLOADS) };
}

const differences =
  (
    tell: (
      old: SeenWorkload,
      now: SeenWorkload,
      followsNodes: boolean,
    ) => { kind: string; summary: string } | undefined,
  ) =>
  (before: SeenWorkloads, after: SeenWorkloads, { now }: View): Difference[] =>
    after.workloads.flatMap((each) => {
      const old = before.workloads.find(({ name }) => name === each.name);
      const told = old && tell(old, each, now - after.nodesChangedAt < FOLLOWS_MS);
      return told ? { ...told, part: each.role, name: each.name } : [];
    });

export const workloadRollouts: Watcher<SeenWorkloads> = {
  look,
  compare: differences((old, { name, product, revision, images }) => {
    const fresh = images.filter((image) => !old.images.includes(image));
    // Static pods have no revision.
    const isNew = revision && old.revision ? revision !== old.revision : revision === old.revision && fresh.length > 0;
    const to = fresh.length > 0 ? `, to ${list(fresh)}` : '';
    return isNew ? { kind: 'rollout', summary: `a rollout of ${product} (${name}) began${to}` } : undefined;
  }),
};

export const workloadScaling: Watcher<SeenWorkloads> = {
  look,
  compare: differences(({ desired: from }, { name, product, desired: to }, followsNodes) =>
    from === undefined || to === undefined || to === from || (followsNodes && to > 0 && from > 0)
      ? undefined
      : { kind: 'scale', summary: `${product} (${name}) was scaled from ${from} to ${count(to, 'pod')}` },
  ),
};
