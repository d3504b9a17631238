import { distinct, filterBy, greatest } from '../../basics/collections.ts';
import { heartbeatProbe, inspectProbe, isLookup, kubeletDialProbe } from '../../kinds/index.ts';
import { dialPodOf, memberAt, NETWORKS } from '../../topology/topology.ts';
import { isLapse, isRepeated } from '../base/failures.ts';
import { isUnknown } from '../base/reading.ts';
import { ask, type Failure, inFlightMs, LEDGER, msSince, peek, type Scene } from '../base/scene.ts';
import { pending } from '../base/verdict.ts';
import { involvedNodes } from '../network/travel.ts';
import type { Disturbance } from './disturbance.ts';

// Kubernetes takes up to 50 s to call a dead node NotReady. A node that is still Ready after this is running.
const NOT_READY_WITHIN_MS = 90_000;
// Bounds the API calls that many silent nodes can cause.
const MAX_NODES_ASKED_AFTER = 8;
const MAX_FAILURES_HAILED = 32;
// The agents of a running node can be unheard for this long: a round until the cut, and the search for another route.
const UNHEARD_ROUNDS = 2.2;

/** Whether it points at one node. A query through the Service may have gone to any replica. */
const isPointed = (failure: Failure): boolean =>
  !isLapse(failure) && (!isLookup(failure.probe) || failure.probe.server.role === 'replica');

function heardAt(scene: Scene, node: string): number {
  return greatest(NETWORKS.map((network) => memberAt(scene.topology, node, network)?.state?.lastHeardAt ?? 0));
}

/** The latest moment at which the node is known to have been running. */
function lastSignOfLife(scene: Scene, node: string): number {
  const beats = peek(scene, heartbeatProbe(node))?.samples ?? [];
  // Only a change shows life, as the kubelet's clock is not ours.
  const beforeChange = beats.findLast(({ detail }) => detail !== beats.at(-1)?.detail);
  const dialledAt = peek(scene, kubeletDialProbe(node, ''))?.lastOkAt ?? 0;
  return Math.max(heardAt(scene, node), beforeChange?.at ?? 0, dialledAt);
}

/** An agent answers a task at once, while its next report may be a round away. */
function hail(scene: Scene, failures: Failure[]): void {
  const fresh = failures.filter(isUnknown).slice(0, MAX_FAILURES_HAILED);
  for (const node of distinct(fresh.flatMap((failure) => involvedNodes(scene, failure))))
    for (const network of NETWORKS) ask(scene, inspectProbe({ node, network }));
}

/** A node that dies or reboots stays Ready for most of a minute, and looks like a blocked path. */
export const nodeMayBeDown: Disturbance = {
  voids(scene) {
    const { roundMs } = scene.settings;
    const { shared, startedAt } = scene[LEDGER];
    const signs = shared.one({ key: 'signs of life', inputs: [], make: () => new Map<string, number>() });
    function aliveAt(node: string): number {
      const at = signs.get(node) ?? lastSignOfLife(scene, node);
      signs.set(node, at);
      return at;
    }
    const hasStayedReady = (node: string): boolean =>
      scene.inventory.staleSince === undefined &&
      msSince(scene, Math.max(aliveAt(node), startedAt)) > NOT_READY_WITHIN_MS;
    const inDoubt = (node: string, { since }: Failure): boolean =>
      scene.topology.nodes.has(node) && aliveAt(node) < since + inFlightMs(scene) && !hasStayedReady(node);
    const doubts = new Set<Failure>();
    const suspected = new Set<string>();

    const pointed = scene.failures.filter(isPointed);
    hail(scene, pointed);
    for (const failure of pointed) {
      const node = involvedNodes(scene, failure).find((each) => inDoubt(each, failure));
      if (node !== undefined) doubts.add(failure);
      if (node !== undefined && isRepeated(failure)) suspected.add(node);
    }
    if (suspected.size === 0) return pending([...doubts]);
    // The other failures point at no one node. They wait only for a node that has failed more than once.
    const amongSuspected = filterBy((node: string) => suspected.has(node));
    for (const failure of scene.failures)
      if (!isPointed(failure) && amongSuspected(involvedNodes(scene, failure)).length > 0) doubts.add(failure);
    // A faulty node may be rebooted. Its older failures wait too, or they would be mixed up with those of the reboot.
    const isGone = (node: string): boolean =>
      suspected.has(node) && aliveAt(node) < heardAt(scene, node) + UNHEARD_ROUNDS * roundMs;
    for (const failure of pointed)
      if (involvedNodes(scene, failure).some((node) => isGone(node) && failure.since < aliveAt(node)))
        doubts.add(failure);
    for (const node of [...suspected].slice(0, MAX_NODES_ASKED_AFTER)) {
      const pod = dialPodOf(scene.topology, node);
      if (pod) ask(scene, kubeletDialProbe(node, pod));
      ask(scene, heartbeatProbe(node));
    }
    return pending([...doubts]);
  },
};
