// What Kubernetes gets wrong for a while after an absence of its API server.
import type { Snapshot } from '../evidence/snapshot.ts';

// A client backs off for up to a minute to watch, and again to list.
const CATCH_UP_MS = 120_000;

export function isCatchingUp({ now, inventory }: Pick<Snapshot, 'now' | 'inventory'>): boolean {
  return now - (inventory.regainedAt ?? -Infinity) < CATCH_UP_MS;
}

/** Running nodes are called NotReady until their kubelets have been heard. Meanwhile they are not probed. */
export function nodesThatOnlySeemDown(snapshot: Snapshot): string[] {
  const { agents, inventory } = snapshot;
  const notReady = inventory.nodes.filter(({ ready }) => !ready).map(({ name }) => name);
  const areMost = (nodes: string[]): boolean => nodes.length * 2 > inventory.nodes.length;
  if (notReady.length === 0 || !(areMost(notReady) || isCatchingUp(snapshot))) return [];
  const running = new Set(agents.filter(({ reporting }) => reporting).map(({ node }) => node));
  const nodes = notReady.filter((name) => running.has(name));
  return areMost(nodes) || isCatchingUp(snapshot) ? nodes : [];
}
