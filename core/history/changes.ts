// Notices changes by comparing each part of the cluster with how it was last seen.
import { z } from 'zod';
import { checkedList } from '../basics/checked-list.ts';
import { plain } from '../basics/text.ts';
import type { Change } from '../cluster/happenings.ts';
import { corefileEdits } from './corefile-edits.ts';
import { dnsRollouts, dnsScaling } from './dns-pods.ts';
import { nodeChanges } from './node-changes.ts';
import type { Difference, View, Watcher } from './watcher.ts';
import { workloadRollouts, workloadScaling } from './workload-changes.ts';

/** How each part was last seen, and when. */
export type Baseline = Record<string, { at: number; seen: unknown }>;

export interface ChangeLog {
  /** Gives the changes that are new. */
  look(view: View): Change[];
  /** The newest first. It is the same list until there is another change. */
  changes(): Change[];
  baseline(): Baseline;
}

/** This many of nodes, and as many of the rest, so that an autoscaler cannot push out an edit of the Corefile. */
export const MAX_CHANGES = 100;
// After a longer time without a look, a change need not be fresh.
const GAP_MS = 5000;
// Kubernetes dates objects to the second.
const STAMP_MS = 1000;

const part = <Seen>(watcher: Watcher<Seen>, shape: z.ZodType<Seen>) => ({
  watcher: watcher as Watcher<unknown>,
  shape,
});
const text = z.string();
const workloads = z.object({
  nodes: z.number(),
  nodesChangedAt: z.number(),
  workloads: checkedList(
    z.object({
      name: text,
      role: text,
      product: text,
      revision: text.optional(),
      images: checkedList(text),
      desired: z.number().optional(),
    }),
  ),
});
// Where not all fit in the stored state, the first are kept.
const PARTS = {
  dnsRollouts: part(dnsRollouts, z.object({ revisions: checkedList(text) })),
  dnsScaling: part(dnsScaling, z.object({ name: text, pods: z.number(), selector: text })),
  workloadRollouts: part(workloadRollouts, workloads),
  workloadScaling: part(workloadScaling, workloads),
  corefile: part(corefileEdits, z.object({ name: text, text })),
  nodes: part(nodeChanges, checkedList(z.tuple([text, text]))),
};

const iso = (ms: number): string => new Date(ms).toISOString();

function dated({ stampedAt = 0, ...told }: Difference, lastSeenAt: number, noticedAt: number): Change {
  const change = { ...told, name: plain(told.name), summary: plain(told.summary) };
  if (noticedAt - lastSeenAt <= GAP_MS) return { at: iso(noticedAt), ...change };
  if (stampedAt >= lastSeenAt - STAMP_MS && stampedAt <= noticedAt) return { at: iso(stampedAt), ...change };
  return { at: iso(noticedAt), ...change, notBefore: iso(lastSeenAt) };
}

function bounded(all: Change[]): Change[] {
  const room = { nodes: MAX_CHANGES, others: MAX_CHANGES };
  return all
    .sort((a, b) => b.at.localeCompare(a.at))
    .filter((change) => room[change.part === 'node' ? 'nodes' : 'others']-- > 0);
}

export function createChangeLog(changes: Change[] = [], restored: Baseline = {}): ChangeLog {
  const baseline: Baseline = {};
  const differsSince = new Map<string, number>();
  for (const [key, { shape }] of Object.entries(PARTS)) {
    const stored = restored[key];
    if (stored && shape.safeParse(stored.seen).success) baseline[key] = stored;
  }

  function follow(key: string, watcher: Watcher<unknown>, view: View): Change[] {
    const before = baseline[key];
    const since = differsSince.get(key) ?? view.now;
    differsSince.delete(key);
    const seen = watcher.look(view, before?.seen);
    if (seen === undefined) return [];
    const found = before && before.seen !== seen ? watcher.compare(before.seen, seen, view) : [];
    if (found.length > 0 && view.now - since < (watcher.settlesMs ?? 0)) {
      differsSince.set(key, since);
      return [];
    }
    baseline[key] = { at: view.now, seen };
    return found.map((each) => dated(each, before?.at ?? since, since));
  }

  return {
    changes: () => changes,
    baseline: () =>
      Object.fromEntries(Object.keys(PARTS).flatMap((key) => (baseline[key] ? [[key, baseline[key]]] : []))),
    look(view) {
      if (!view.inventory.loaded || view.inventory.staleSince !== undefined) return [];
      const fresh = Object.entries(PARTS).flatMap(([key, { watcher }]) => follow(key, watcher, view));
      if (fresh.length > 0) changes = bounded([...fresh, ...changes]);
      return fresh;
    },
  };
}
