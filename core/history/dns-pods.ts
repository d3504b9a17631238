// Rollouts and scaling of cluster DNS, as its pods show them.
import { distinct, least } from '../basics/collections.ts';
import { count } from '../basics/words.ts';
import type { DnsPod } from '../cluster/inventory.ts';
import type { View, Watcher } from './watcher.ts';

export type SeenRevisions = { revisions: string[] };
export type SeenScale = { name: string; pods: number; selector: string };

// A deleted pod is replaced well within this.
const SETTLES_MS = 3000;

export function podsOfDns({ inventory, dns: { service } }: View): DnsPod[] {
  const selector = Object.entries(service?.selector ?? {});
  if (selector.length === 0) return [];
  return inventory.dnsPods.filter(
    ({ labels, terminating }) => !terminating && selector.every(([key, value]) => labels[key] === value),
  );
}

const revisionOf = ({ labels }: DnsPod): string | undefined =>
  labels['pod-template-hash'] ?? labels['controller-revision-hash'];

/** A Deployment's pod is NAME-REVISION-RANDOM, and a DaemonSet's is NAME-RANDOM. */
const workloadOf = (pod: DnsPod): string =>
  `${pod.namespace}/${pod.name.replace(/-[^-]+$/, '').replace(`-${revisionOf(pod)}`, '')}`;

export const dnsRollouts: Watcher<SeenRevisions> = {
  look(view) {
    const revisions = distinct(podsOfDns(view).map(revisionOf));
    return revisions.length > 0 ? { revisions } : undefined;
  },
  compare(before, _, view) {
    const fresh = podsOfDns(view).filter((pod) => revisionOf(pod) && !before.revisions.includes(revisionOf(pod) ?? ''));
    const [first] = fresh;
    if (!first) return [];
    const name = workloadOf(first);
    const stampedAt = least(fresh.map(({ createdAt }) => createdAt));
    return [{ kind: 'rollout', part: 'dns', name, summary: `a rollout of cluster DNS (${name}) began`, stampedAt }];
  },
};

export const dnsScaling: Watcher<SeenScale> = {
  settlesMs: SETTLES_MS,
  look(view, before) {
    const { service } = view.dns;
    if (!service) return undefined;
    const pods = podsOfDns(view);
    const [first] = pods;
    const selector = JSON.stringify(service.selector);
    // A rollout adds and removes pods as it goes.
    if (distinct(pods.map(revisionOf)).length > 1) return undefined;
    if (first) return { name: workloadOf(first), pods: pods.length, selector };
    // Pods also seem gone while they cannot be read, and when the Service selects others.
    const { noSystemRoles, gaps } = view.inventory;
    const isUnread = noSystemRoles || gaps.some(({ resource }) => resource === 'DNS pods');
    const isEmpty = service.endpoints.every(({ terminating }) => terminating);
    return !isUnread && isEmpty && before?.selector === selector ? { ...before, pods: 0 } : undefined;
  },
  compare(before, { name, pods }) {
    if (pods === before.pods) return [];
    const summary = `cluster DNS (${name}) was scaled from ${before.pods} to ${count(pods, 'pod')}`;
    return [{ kind: 'scale', part: 'dns', name, summary }];
  },
};
